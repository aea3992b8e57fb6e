"""The program that the client's tests and the edit-loop benchmark edit and run."""

SHORTEST_PATHS = """\
@pregel(vd_type="double", md_type="double")
class Paths:
    @staticmethod
    def Init(v, context):
        v.set_value(float("inf"))

    @staticmethod
    def Compute(messages, v, context):
        best = 0.0 if v.id() == context.get_config("src") else float("inf")
        for distance in messages:
            best = min(best, distance)
        if best < v.value():
            v.set_value(best)
            for edge in v.outgoing_edges("e"):
                v.send(edge.vertex(), best + {cost})
        v.vote_to_halt()
"""
COST_LINE = 15


def shortest_paths(cost="edge.get_double(0)"):
    return SHORTEST_PATHS.format(cost=cost)


def paths_cell(cost="edge.get_double(0)"):
    return "%%udf\n" + shortest_paths(cost)
