import model

net = model.Net()
assert net.fc1.bias is None and net.fc2.bias is None and net.head.bias is not None
