"""What a program's getters read from columns as people have them."""

import datetime as dt
import decimal
import math

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graft

pytestmark = pytest.mark.filterwarnings("error::graft.GraftWarning")

READER = """
@pregel("string", "string")
class Reader:
    @staticmethod
    def Init(v, context):
        getter, number = context.get_config("getter"), int(context.get_config("number") or "0")
        for edge in v.outgoing_edges("e"):
            v.set_value(str({}))

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""
ANY_GETTER = (
    "edge.get_int(number) if getter == 'int' else "
    "repr(edge.get_str(number)) if getter == 'str' else "
    "'NaN' if math.isnan(edge.get_double(number)) else edge.get_double(number)"
)
DAY = 86_400_000_000


@pytest.fixture
def reader(served):
    return lambda expression=ANY_GETTER: graft.compile_udf(READER.format(expression))


@pytest.fixture
def read(reader):
    def read(graph, getter, number=0, app=None):
        result = (app or reader()).run(graph, getter=getter, number=number)
        return result["value"].tolist()[:2]

    return read


def two_edges(column, library=pd.DataFrame, **others):
    return library({"src": [0, 1], "dst": [2, 2], "x": column, **others})


@pytest.mark.parametrize(
    ("column", "getter", "expected"),
    [
        (np.array(["1970-01-02", "1969-12-31"], "datetime64[s]"), "int", [DAY, -DAY]),
        (np.array(["1970-01-02", "1969-12-31"], "datetime64[ns]"), "int", [DAY, -DAY]),
        (pd.to_datetime(["1970-01-02 01:00+01:00"] * 2), "int", [DAY, DAY]),
        ([dt.date(1970, 1, 2), dt.date(1970, 1, 3)], "int", [DAY, 2 * DAY]),
        ([dt.timedelta(days=1), None], "double", [float(DAY), "NaN"]),
        (pd.Categorical(["wire", None]), "str", ["'wire'", "''"]),
        (pd.Categorical([30, 10]), "int", [30, 10]),
        (pd.array([2**62 + 1, 1], "Int64"), "int", [2**62 + 1, 1]),
        (pd.array([None, 3], "Int64"), "double", ["NaN", 3.0]),
        (pd.array([0.5, None], "Float32"), "double", [0.5, "NaN"]),
        (pd.array([True, None], "boolean"), "double", [1.0, "NaN"]),
        ([decimal.Decimal("0.10"), decimal.Decimal("1234.57")], "double", [0.1, 1234.57]),
        ([-(2**53), 7], "double", [-(2.0**53), 7.0]),
    ],
)
def test_a_column_is_readable(read, column, getter, expected):
    assert read(two_edges(column), getter) == list(map(str, expected))


def test_polars_dates_and_categories_are_readable(read):
    kinds = pl.Series(["wire", "cash"], dtype=pl.Categorical)
    graph = graft.Graph(two_edges([dt.date(1970, 1, 2)] * 2, pl.DataFrame, kind=kinds))
    assert read(graph, "int") == [str(DAY)] * 2
    assert read(graph, "str", 1) == ["'wire'", "'cash'"]


@pytest.mark.parametrize(
    ("column", "getter", "message"),
    [
        (pd.array([None, 3], "Int64"), "int", "is missing here"),
        ([2**53 + 1, 1], "double", "too large"),
        (np.uint64([2**64 - 1, 1]), "double", "too large"),
        ([[1], [2]], "int", "no getter can"),
    ],
)
def test_what_a_getter_cannot_give_is_an_error(read, column, getter, message):
    with pytest.raises(graft.RunError, match=message):
        read(two_edges(column), getter)


def test_a_column_that_no_getter_reads_keeps_its_place(read):
    assert read(two_edges([[1], "a"], y=[5, 6]), "int", 1) == ["5", "6"]


def test_a_file_s_dates_are_numbers_or_the_text_as_it_was_written(read, reader, project):
    graph = graft.Graph(project({"e": "0,2,1970-01-02\n1,2,1970-01-01T00:00:01\n"}) / "e")
    assert read(graph, "str") == ["'1970-01-02'", "'1970-01-01T00:00:01'"]
    assert read(graph, "", app=reader("edge.get_double(0)")) == [f"{DAY}.0", "1000000.0"]


@pytest.mark.parametrize("code", ["02134", "+4930123", "12345678901234567890123"])
def test_a_file_s_codes_can_be_read_as_they_were_written(read, project, code):
    project({"e": f"src,dst,code\n0,2,{code}\n1,2,7\n"})
    assert read("e", "str") == [repr(code), "'7'"]


def test_a_file_s_truth_values_are_integers(read, reader, project):
    project({"e": "0,2,TRUE\n1,2,false\n"})
    assert read("e", "", app=reader("edge.get_double(0)")) == ["1.0", "0.0"]


def test_a_file_s_text_is_pointed_out_when_it_is_read_as_a_number(read, project):
    project({"e.csv": "src,dst,at\n0,2,31/01/2024\n"})
    with pytest.raises(graft.RunError, match="at e.csv:2, `31/01/2024` is not a number or a date"):
        read("e.csv", "int")


def test_a_gap_never_becomes_nan_unnoticed(read, reader, project):
    project({"e.csv": "src,dst,km,toll\n0,2,1,\n1,2,,4\n"})
    unprepared = reader("edge.get_double(0)")
    with pytest.raises(graft.InputError, match="e.csv:3: a number is missing in `km`"):
        read("e.csv", "", app=unprepared)
    graph = nx.DiGraph([(1, 2, {"km": 7}), (2, 3, {})])
    with pytest.warns(graft.GraftWarning, match="a number is missing in `km`"):
        assert read(graph, "", app=unprepared) == ["7.0", str(math.nan)]
    project({"e.csv": "src,dst,km,toll\n0,2,1,\n1,2,2,4\n"})
    assert read("e.csv", "", app=unprepared) == ["1.0", "2.0"]
