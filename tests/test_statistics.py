import numpy as np
import pytest
from scipy import stats

from spokenqa_metrics.differences import holm, paired_difference, rank_ranges
from spokenqa_metrics.resampling import Resampler
from support import HOSTILE, first_judge, opening_words, refusal, report, run, save

MEETINGS = 68


def world(random, systems):
    """Meetings of unequal size and difficulty, and systems that all have the true mean 50."""
    group = np.repeat(np.arange(MEETINGS), random.integers(5, 80, MEETINGS))
    shared = random.normal(0, 8, MEETINGS)[group]
    scores = (
        50 + shared + random.normal(0, 4, (systems, MEETINGS))[:, group] + random.normal(0, 30, (systems, len(group)))
    )
    return scores, Resampler([f"{g:02}" for g in group], resamples=1000)


def test_intervals_cover_and_equal_systems_are_rarely_called_different():
    random, covered, different = np.random.default_rng(1), [], []
    for _ in range(1500):
        (a, b), resampler = world(random, 2)
        low, high = resampler.intervals(a[None])[0]
        covered.append(low <= 50 <= high)
        different.append(paired_difference(a, b, resampler).p < 0.05)
    print(f"coverage {np.mean(covered):.3f}, false differences {np.mean(different):.3f}")
    assert 0.925 < np.mean(covered) < 0.965
    assert 0.035 < np.mean(different) < 0.075


def test_rank_ranges_hold_the_true_rank_among_near_ties():
    random, held = np.random.default_rng(2), []
    for _ in range(200):
        scores, resampler = world(random, 6)
        ranks = rank_ranges(scores - np.array([0, 0.01, 0.02, 0.03, 0.04, 20])[:, None], resampler)
        held += [rank.best <= true <= rank.worst for true, rank in enumerate(ranks[:5], 1)]
        assert (ranks[5].place, ranks[5].range) == (6, "6")
    assert np.mean(held) > 0.93


def test_a_paired_interval_equals_scipys():
    (a, b), resampler = world(np.random.default_rng(3), 2)
    sums, counts = np.bincount(resampler.group_of, a - b), np.bincount(resampler.group_of)
    theirs = stats.bootstrap(
        (sums, counts),
        lambda s, n, axis: s.sum(axis) / n.sum(axis),
        paired=True,
        n_resamples=1000,
        method="percentile",
        random_state=np.random.RandomState(0),
    )
    assert paired_difference(a, b, resampler).ci == pytest.approx(tuple(theirs.confidence_interval), abs=1e-9)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])


def test_identical_systems_and_single_groups():
    scores = np.array([0.0, 100, 50, 100])
    same = paired_difference(scores, scores, Resampler(list("aabb")))
    assert (same.mean, same.ci, same.p) == (0, (0, 0), 1)
    assert [(r.place, r.range) for r in rank_ranges(np.array([scores, scores]), Resampler(list("aabb")))] == [
        (1, "1–2")
    ] * 2
    assert Resampler(list("aaaa")).intervals(scores[None]) == [None]
    assert paired_difference(scores, 0 * scores, Resampler(list("aaaa"))).p is None


def test_compare_takes_files_and_baselines():
    save("good.json", first_judge("sample-meetings"))
    found = report("compare", "sample-meetings", "good.json", "no-answer", "next-speaker")
    f1 = {system["name"]: system["f1"] for system in found["systems"]}
    assert [system["rank"]["place"] for system in found["systems"]] == [1, 3, 2]
    assert len(found["pairs"]) == 3
    for pair in found["pairs"]:
        assert pair["f1"]["mean"] == pytest.approx(f1[pair["a"]] - f1[pair["b"]])
        assert pair["p_holm"] >= pair["f1"]["p"]
    assert "differ most" in run("compare", "sample-meetings", "good.json", "no-answer").stdout
    assert "two or more" in refusal("compare", "sample-meetings", "good.json")


def test_names_stay_text_in_exports():
    name = HOSTILE.replace("/", "")
    save(name, opening_words("sample-typed", 3))
    latex, markdown, table = (
        run("compare", "sample-typed", name, "no-answer", "--format", style).stdout
        for style in ("latex", "markdown", "csv")
    )
    assert r"\textbackslash{}input\{x\} 5\% \textbar{} \#" in latex
    assert r"\input" not in latex
    assert f"| `` {name.replace('|', chr(92) + '|')} `` |" in markdown
    assert table.splitlines()[1].startswith("\"'=SUM")
