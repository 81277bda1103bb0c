import io
import re
from pathlib import Path

import pandas as pd
import pytest

from metrics import evaluate_runs, read_runs
from metrics.messages import InputError
from metrics.readers.files.sources import Upload
from sample_data import make_search

QRELS = "7 0 a#1 1\n7 0 007 0\n7 0 NA 2\n8 0 a#1 1\n"
RUN = "7 Q0 a#1 1 2.5 x\n7 Q0 007 2 1.5 x\n7 Q0 7 3 0.5 x\n8 Q0 NA 1 0.75 x\n8 Q0 a#1 2 0.25 x\n"
TABLE = (
    "query,document,score,relevance\n7,a#1,2.5,1\n7,007,1.5,0\n7,7,0.5,\n7,NA,,2\n8,NA,0.75,\n8,a#1,0.25,1\n"
)


def evaluate(*contents):
    names = ["qrels.json", "run.json"] if contents[0][:1] == "{" else ["qrels.txt", "run.txt"]
    qrels, *runs = (
        Upload(name, data.encode() if isinstance(data, str) else data)
        for name, data in zip(names, contents, strict=False)
    )
    return evaluate_runs(qrels, runs)


def saved(method):
    buffer = io.BytesIO()
    getattr(pd.read_csv(io.StringIO(TABLE), keep_default_na=False, dtype=str), method)(buffer, index=False)
    return buffer.getvalue()


SAVED_FORMS = {
    "comments and extra words": lambda: (f"# by topic\n{QRELS}\n", RUN.replace(" x\n", " x and more\n", 1)),
    "tabs, crlf, utf-16": lambda: [
        text.replace(" ", " \t").replace("\n", "\r\n").encode("utf-16") for text in (QRELS, RUN)
    ],
    "commas": lambda: (QRELS.replace(" ", ","), RUN.replace(" ", ",")),
    "headers": lambda: (f"qid iter docno rel\n{QRELS}", f"qid Q0 docno rank score tag\n{RUN}"),
    "beir and ms marco": lambda: (
        "query-id\tcorpus-id\tscore\n" + QRELS.replace(" 0 ", " ").replace(" ", "\t"),
        "7\ta#1\t1\n7\t007\t2\n7\t7\t3\n8\tNA\t1\n8\ta#1\t2\n",
    ),
    "nested json": lambda: (
        '{"7": {"a#1": 1, "007": 0, "NA": 2}, "8": {"a#1": 1}}',
        '{"7": {"a#1": 2.5, "007": 1.5, "7": 0.5}, "8": {"NA": 0.75, "a#1": 0.25}}',
    ),
    "one table": lambda: [TABLE],
    "decimal commas": lambda: [TABLE.replace(",", ";").replace(".", ",")],
    "gbk": lambda: [TABLE.replace("query,document,score,relevance", "查询,文档,得分,相关性").encode("gbk")],
    "xlsx": lambda: [saved("to_excel")],
    "parquet": lambda: [saved("to_parquet")],
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_collection_reads_the_same_however_it_was_saved(form):
    table = evaluate(*SAVED_FORMS[form]()).runs[0].per_query()
    assert table["ap"].tolist() == [0.5, 0.5]
    pd.testing.assert_frame_equal(table, evaluate(QRELS, RUN).runs[0].per_query())


def test_a_table_may_hold_several_runs():
    wide = evaluate("query,doc,rel,old,new\nq,a,1,1,2\nq,b,0,2,1\n")
    stacked = evaluate("run,query,doc,rel,score\nold,q,a,1,1\nold,q,b,0,2\nnew,q,a,1,2\nnew,q,b,0,1\n")
    for result in (wide, stacked):
        assert result.summary().set_index("run")["map"].to_dict() == {"old": 0.5, "new": 1}
    assert [notice.code for notice in stacked.notices] == ["judgements_from_run"]
    assert [notice.code for notice in wide.notices] == ["judgements_from_run", "score_columns_inferred"]


def test_scores_that_rise_with_the_rank_are_a_question():
    qrels, run = (Upload("a.txt", text) for text in (b"q 0 a 1", b"q Q0 b 2 0.9 x\nq Q0 a 1 0.1 x"))
    with pytest.raises(InputError, match="--order-by rank; --order-by score"):
        evaluate_runs(qrels, run)
    results = [evaluate_runs(qrels, run, order_by=each) for each in ("rank", "score")]
    assert [each.runs[0].summary()["mrr"] for each in results] == [1, 0.5]
    assert [notice.code for notice in results[1].notices] == ["ranks_disagree"]


@pytest.mark.parametrize("judged", ["q1\td1\nq2\td9", "q1 d1\nq2 d9", "qid,docid\nq1,d1\nq2,d9"])
def test_judgements_without_grades_list_what_is_relevant(judged):
    result = evaluate_runs(Upload("q.txt", judged.encode()), {"q1": {"d1": 1}, "q2": {"d1": 2, "d9": 1}})
    assert result.runs[0].summary()["mrr"] == 0.75


def test_whole_numbers_that_fall_down_every_list_are_scores_and_not_ranks():
    (run,) = read_runs(Upload("run.tsv", b"q a 2\nr a 2\nq b 1\nr b 1\n"))
    assert run.scores.tolist() == [2, 2, 1, 1]


def test_one_rank_throughout_gets_no_notice():
    assert evaluate(QRELS, re.sub(r" [123] ", " 0 ", RUN)).notices == ()


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ((RUN, QRELS), "qrels.txt: It holds a run"),
        ((QRELS, QRELS), "run.txt: It has no scores"),
        ((QRELS,), "qrels.txt: It holds judgements, and no run"),
        ((QRELS, RUN.replace("1.5", "NaN")), "run.txt, row 2"),
        ((QRELS, RUN + "8 Q0 b\n"), "run.txt, line 6"),
        ((QRELS.replace("NA 2", "NA high"), RUN), "qrels.txt, row 3"),
        ((QRELS, "9 Q0 a 1 1.0 x\n"), "None of its queries (9)"),
        (("need,doc,score,rel\nq,a,.5,1\n",), "--query"),
        ((QRELS, ""), "run.txt: It is empty"),
    ],
)
def test_bad_input_names_the_file_and_the_remedy(contents, said):
    with pytest.raises(InputError) as refusal:
        evaluate(*contents)
    assert said in str(refusal.value)


def test_the_script_makes_the_sample(tmp_path):
    make_search.write(tmp_path)
    folder = Path(make_search.__file__).parent / "retrieval"
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        file.name: file.read_text() for file in folder.iterdir()
    }


@pytest.mark.parametrize("top", [9.5, 100])
def test_ranks_and_scores_in_each_others_place_give_the_same_order(tmp_path, top):
    (qrels := tmp_path / "qrels.txt").write_text("q 0 d1 1\nq 0 d3 1\n")
    (run := tmp_path / "run.txt").write_text("".join(f"q Q0 d{n} {top - n} {n} mine\n" for n in range(1, 5)))
    result = evaluate_runs(qrels, run)
    assert result.to_flat_dict()["map"] == pytest.approx((1 + 2 / 3) / 2)
    assert "ranks_swapped" in [each.code for each in result.notices]
