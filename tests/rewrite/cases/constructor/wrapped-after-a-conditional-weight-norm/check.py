import model

assert "fc.0.weight_g" in model.Net().state_dict()
assert "fc.weight_g" in model.Net(False).state_dict()
