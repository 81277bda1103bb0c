"""What there is to say of ranked runs."""

from __future__ import annotations

from collections.abc import Sequence

from dashboard.i18n.language import tr
from dashboard.output.column_titles import heading
from dashboard.output.figures import retrieval as figures
from dashboard.output.figures.bars import intervals_figure
from dashboard.output.tables.retrieval import own_headings, settings_line
from dashboard.output.write_ups import wording
from dashboard.write_up import Brief, Quantity, WriteUp, chosen_among
from metrics.core.uncertainty import NO_INTERVAL, Interval, mean_interval
from metrics.messages import Message
from metrics.retrieval.evaluation import RetrievalResult
from metrics.retrieval.measures import RunEvaluation

_BY_QUERY = {"map": "ap", "mrr": "reciprocal_rank"}


def retrieval_write_up(whole: RetrievalResult, k: int, models: Sequence[str] = ()) -> WriteUp:
    names = chosen_among((run.name for run in whole.runs), models, "model")
    runs = tuple(whole[name] for name in names)
    result = RetrievalResult(whole.topics, runs, whole.notices, whole.inputs) if models else whole
    summaries = {run.name: run.summary(k) for run in runs}
    values = {name: summary["map"] for name, summary in summaries.items()}
    best, measure, titles = (
        result[wording.leader(values)],
        Message("MAP"),
        own_headings(k) | {"map": tr("MAP")},
    )

    def interval(name: str, key: str) -> Interval:
        by_query = (result[name].whole_list | result[name].at(k)).get(_BY_QUERY.get(key, key))
        return NO_INTERVAL if by_query is None else mean_interval(by_query)

    return WriteUp(
        title=tr("Retrieval report"),
        setting=tr("{text}.", text=settings_line(result, k)),
        models=names,
        quantities={key: Quantity(heading(key, titles)) for key in summaries[best.name]},
        usual=["map", "ndcg_at_k", "mrr"],
        value=lambda name, key: summaries[name][key],
        interval=interval,
        figures={
            "pr_curve": lambda _: figures.raw_pr_figure(runs, k),
            "eleven_point_curve": lambda _: figures.eleven_point_figure(runs),
            "intervals": lambda _: intervals_figure(
                names,
                list(values.values()),
                [interval(name, "map") for name in names],
                tr("MAP"),
                title=tr("Values with their 95% intervals"),
            ),
        },
        methods=_methods(result, k),
        digests=[each for name in names for each in whole.digests.get(name, ())],
        brief=lambda: Brief(
            wording.choice(values, result.pairs, measure),
            wording.certainty(best.name, interval(best.name, "map"), result.pairs, measure),
            [_meaning(best, k)],
            weak_spots=_weak_spots(best, k),
        ),
        notices=result.notices,
    )


def _meaning(run: RunEvaluation, k: int) -> Message:
    means = run.summary(k)
    return Message(
        "Among the first {k} results of “{name}”, {found:.1f} are relevant on average. They hold "
        "{recall:.0%} of a query's relevant documents.",
        k=k,
        name=run.name,
        found=k * means["precision_at_k"],
        recall=means["recall_at_k"],
    )


def _weak_spots(run: RunEvaluation, k: int) -> list[Message]:
    queries = run.per_query(k)
    queries = queries[queries["relevant"] > 0]
    empty, hardest = (
        int((queries["precision_at_k"] == 0).sum()),
        queries[queries["ap"] < 1].nsmallest(3, "ap"),
    )
    nothing = Message(
        "For {count:,} query, nothing relevant is among the first {k}.",
        "For {count:,} queries, nothing relevant is among the first {k}.",
        count=empty,
        k=k,
    )
    lowest = Message("It does worst on these queries: {names}.", names=", ".join(hardest["query"]))
    return [nothing] * bool(empty) + [lowest] * bool(len(hardest))


def _methods(result: RetrievalResult, k: int) -> list[Message]:
    lines = [
        Message(
            "The test set has {queries:,} judged queries, with {relevant:,} relevant documents. A document "
            "is relevant from grade {level:g} up, and one that is not judged is not.",
            queries=len(result.topics.names),
            relevant=int(result.topics.relevant.sum()),
            level=result.topics.relevance_level,
        ),
        Message(
            "Measures are means over all judged queries, with a cut-off of {k} where they have one. A query "
            "with nothing to find, or nothing returned, scores 0. nDCG takes the grade as the gain, and "
            "divides it by log2(rank + 1).",
            k=k,
        ),
        Message("The 95% intervals are Wilson intervals, with the variance that the queries show."),
    ]
    tested = [Message("Differences in MAP are tested by a paired t-test over the queries.")]
    return [*lines, *tested * bool(result.pairs), *wording.correction(result.pairs)]
