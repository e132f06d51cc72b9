"""A column is guessed only where its name leaves no doubt. Otherwise the refusal shows what reads the file."""

import json
import re
import shlex

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spokenqa
from spokenqa import InputError, benchmarks
from spokenqa.inputs.columns import ROLES, Columns, parse_columns
from spokenqa.inputs.gold_files import read_gold
from spokenqa.inputs.ids import read_ids
from spokenqa.inputs.records import read_answers, read_heard
from support import FILES, load, refusal, report, save

TOOLS, BY_CLIP = FILES / "tool-outputs", FILES / "gold-named-by-clip"
GOLD = TOOLS / "gold.csv"
PASSAGE = "The ferry leaves at seven. The kiosk sells tickets, and a retired pilot keeps the light. There is soup."
SHEET = pd.read_csv(GOLD).assign(context=PASSAGE)
SAID = ["at seven", "the baker", "the kiosk", "soup"]
ANSWERS = dict(zip(SHEET.id, SAID, strict=True))


def sheet(name, frame):
    return save(name, frame.to_csv(index=False))


def as_offered(*arguments):
    """The report of a command that is refused, and then run again with the option that the refusal shows."""
    (option,) = re.findall(r"^  (--columns .*)", refusal(*arguments), re.MULTILINE)
    return report(*arguments, *shlex.split(option))


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("name", ["voicebench.jsonl", "audiobench.json", "ultravox.json", "kimi.jsonl", "lmms.jsonl"])
def test_other_harnesses_outputs_score_alone_as_replies(name):
    found = report("score", TOOLS / name)
    assert (found["correct"], found["total"]) == (75, 4)
    assert found["signature"].endswith("replies:yes")
    assert report("score", GOLD, TOOLS / name, "--columns", "id=")["correct"] == 75


def test_lmms_eval_prints_its_targets_and_may_log_its_documents():
    rows = [
        row | {"target": str(["never", row["target"]]), "filtered_resps": [row["filtered_resps"]]}
        for row in lines(TOOLS / "lmms.jsonl")
    ]
    assert report("score", save("new.json", rows))["exact"] == 75
    logged = [row | {"doc": {"lang": "en"}, "resps": [row["filtered_resps"]]} for row in rows]
    assert report("score", save("old.json", logged))["exact"] == 75
    assert round(report("score", FILES / "lm-eval.jsonl")["f1"], 2) == 63.49


def test_rows_with_no_ids_are_matched_by_question_and_never_by_order():
    rows = lines(TOOLS / "voicebench.jsonl")
    assert report("score", TOOLS / "lmms.jsonl", save("back.json", rows[::-1]))["correct"] == 75
    assert "has no ids" in refusal("score", GOLD, "back.json")
    alike = [row | {"text": "Answer the question in the clip."} for row in load(TOOLS / "audiobench.json")]
    assert report("score", save("a.json", alike))["correct"] == 75
    assert "has no ids" in refusal("score", "a.json", save("b.json", alike[::-1]))
    some = [row | {"index": 2 * row["index"] + 1} for row in load(TOOLS / "ultravox.json")]
    numbered = sheet("gold.csv", SHEET.assign(id=[1, 3, 5, 7]))
    assert "has no ids" in refusal("score", numbered, save("some.json", some))


@given(st.lists(st.tuples(st.text(max_size=3), st.integers(0, 2) | st.sampled_from(["a", ["b", 1]])), min_size=1))
def test_made_ids_are_distinct_and_the_same_for_gold_and_replies(tmp_path_factory, pairs):
    rows = [{"prompt": question, "reference": answer, "response": "x"} for question, answer in pairs]
    path = save(tmp_path_factory.getbasetemp() / "made.json", rows)
    assert [question.id for question in read_gold(path)[0]] == [key for key, _ in read_answers(path).pairs]


def test_gold_is_never_the_reply():
    folder = FILES / "gold-read-as-output"
    assert report("score", GOLD, folder / "judged.jsonl")["correct"] == 75
    judged = SHEET.assign(output=SAID, score=[1, 0, 1, 1])
    assert as_offered("score", GOLD, sheet("judged.csv", judged))["exact"] == 75
    assert as_offered("score", GOLD, sheet("judged.csv", judged.rename(columns={"output": "mine"})))["exact"] == 75
    assert "both the answer and the prediction" in refusal("score", sheet("scored.csv", SHEET.assign(score=0.5)))
    assert "both the answer and the prediction" in refusal(
        "score", "judged.csv", "--columns", "answer=mine,prediction=mine"
    )


def test_the_pipelines_answer_is_read_beside_its_inputs_and_in_a_list():
    rows = SHEET.assign(answers=SHEET.answer, answer=SAID, score=0.5, model="mine")
    assert spokenqa.score(GOLD, rows).exact == 75
    assert spokenqa.score(GOLD, {key: [{"answer": text, "score": 0.5}] for key, text in ANSWERS.items()}).exact == 75


def test_json_below_a_stray_line_is_no_table():
    assert "no header row" in refusal("score", save("p.jsonl", "// a run\n" + (TOOLS / "lmms.jsonl").read_text()))


def test_a_reference_is_never_the_transcript():
    assert as_offered("wer", GOLD, FILES / "gold-read-as-output/ultravox.json")["wer_mean"] == 1
    heard = SHEET.question.str.replace("e", "i")
    expected = spokenqa.wer(GOLD, dict(zip(SHEET.id, heard, strict=True))).wer_mean
    for reference in ("question", "transcript", "text"):
        frame = pd.DataFrame({"id": SHEET.id, reference: SHEET.question, "run 3": heard})
        assert as_offered("wer", GOLD, sheet("heard.csv", frame))["wer_mean"] == expected > 0
    assert "both the question and the transcript" in refusal("wer", GOLD, GOLD)
    settings = pd.DataFrame({"id": SHEET.id, "transcript": heard, "reference": SHEET.question, "model": "my own one"})
    assert report("wer", GOLD, sheet("heard.csv", settings))["wer_mean"] == expected


def test_gold_is_named_by_its_clips():
    assert report("score", BY_CLIP / "gold.tsv", BY_CLIP / "answers.json")["correct"] == 75
    assert report("score", BY_CLIP / "triples.jsonl", BY_CLIP / "by-example.json")["correct"] == 75
    assert as_offered("score", BY_CLIP / "bench.jsonl", BY_CLIP / "by-number.json")["correct"] == 75


def test_nested_keys_are_listed_and_read():
    assert as_offered("score", TOOLS / "lighteval.parquet")["correct"] == 75
    assert as_offered("score", GOLD, TOOLS / "promptfoo.json")["correct"] == 75
    assert "data.content" in refusal("score", TOOLS / "ultraeval.jsonl")
    meetings = load(FILES / "nested-meetings/gold.json")
    for layout in (meetings, meetings["meetings"], {"data": meetings["meetings"]}):
        assert as_offered("score", save("gold.json", layout), "no-answer")["total"] == 4
    rows = [{"id": key, "Choices": [{"Text": text}, {"Text": "other"}]} for key, text in ANSWERS.items()]
    assert spokenqa.score(GOLD, rows, columns={"prediction": "choices.0.text"}).exact == 75


@pytest.mark.parametrize("column", ["text", "Story", "Background", "ASR transcript"])
def test_a_passage_under_another_name_is_asked_about(column):
    clean = report("score", sheet("clean.csv", SHEET), save("p.json", ANSWERS))
    gold = sheet("gold.csv", SHEET.rename(columns={"context": column}))
    assert as_offered("score", gold, "p.json") == clean
    assert report("score", gold, "p.json", "--columns", "context=") == report("score", GOLD, "p.json") != clean


def test_a_passage_called_transcript_or_in_a_nested_key_is_asked_about():
    long = SHEET.assign(context=None, transcript="People talked of other things for a long while. " * 4)
    assert "context=transcript" in refusal("score", sheet("gold.csv", long), "no-answer")
    rows = [row | {"source": {"body": row.pop("context")}} for row in SHEET.to_dict("records")]
    assert "context=source.body" in refusal("score", save("gold.json", rows), "no-answer")


def test_short_notes_and_long_replies_are_no_passage():
    frame = SHEET.drop(columns="context").assign(topic="ferry trips", url="https://a.test/" + "x" * 200, reply=PASSAGE)
    assert report("score", sheet("both.csv", frame))["correct"] == 100
    assert as_offered("score", sheet("both.csv", frame.rename(columns={"reply": "output"})))["correct"] == 100


def test_a_name_holds_for_the_files_that_have_it():
    gold = sheet("gold.csv", SHEET.rename(columns={"id": "key", "answer": "reference"}))
    plain = sheet("plain.csv", SHEET[["id"]].assign(prediction=SAID))
    odd = sheet("odd.csv", pd.DataFrame({"uid": SHEET.id, "out": SAID}))
    assert as_offered("score", gold, plain)["exact"] == 75
    assert as_offered("score", gold, odd, "--columns", "id=key,answer=reference")["exact"] == 75
    columns = {"id": ["key", "uid"], "answer": "Reference", "prediction": "out"}
    assert spokenqa.score(gold, odd, ids=odd, columns=columns).exact == 75
    option = "id=key,id=uid,answer=reference,prediction=out"
    assert report("compare", gold, plain, odd, "--columns", option)["pairs"][0]["f1"]["mean"] == 0
    renamed = sheet("renamed.csv", SHEET[:3].drop(columns="id").assign(key=["f1", "f2", "f3"]))
    assert report("score", renamed, FILES / "batch.jsonl", "--columns", "id=key")["total"] == 3


@pytest.mark.parametrize(
    ("option", "fault"),
    [
        ("prediction=secnd", "Did you mean second?"),
        ("id=nothing", "no file has that column"),
        ("answer=answr", "Did you mean answer?"),
        ("answer=answer,answer=more", "no column is surely the answer"),
        ("context=story", "no column is surely the context"),
        ("anser=answer", "Did you mean answer?"),
        ("answer=", "needs a column's name"),
        ("answer", "Write them as in"),
    ],
)
def test_a_name_that_fits_no_file_is_refused(option, fault):
    answers = sheet("p.csv", SHEET[["id"]].assign(prediction=SAID, second="x"))
    assert fault in refusal("score", GOLD, answers, "--columns", option)
    assert fault in refusal("compare", GOLD, answers, "no-answer", "--columns", option)


def test_a_benchmarks_own_gold_takes_no_names():
    answers = [q.item().texts() | {"prediction": "x", "mine": "y"} for q in benchmarks.load("sample-typed").questions]
    with pytest.raises(InputError, match="the answer is not read from the file"):
        spokenqa.score("sample-typed", answers, columns="answer=mine")


def test_the_card_field_that_is_shown_reads_the_file():
    frame = SHEET.set_axis(["Key", "Query", "Gold label (en)", "Story"], axis=1)
    card = f"format: 1\nname: trips\ntask: passage\nfiles: {{dev: {sheet('gold.csv', frame)}}}\n"
    message = refusal("score", save("trips.yaml", card), save("p.json", ANSWERS))
    assert "--columns" not in message
    save("trips.yaml", card + message.partition("in a card, ")[2].splitlines()[0])
    assert benchmarks.load("trips.yaml").questions == benchmarks.load(sheet("clean.csv", SHEET)).questions
    save("trips.yaml", card.replace("gold.csv", "clean.csv") + "columns: {id: idd}")
    assert "Did you mean id?" in refusal("score", "trips.yaml", "p.json")


@given(st.dictionaries(st.sampled_from(ROLES), st.from_regex(r"[a-z][a-z.,]{0,5}[a-z]", fullmatch=True)))
def test_the_option_and_the_dict_say_the_same(named):
    option = ", ".join(f"{role.upper()} = {name}" for role, name in named.items())
    assert parse_columns(option) == parse_columns(named) == {role: [name] for role, name in named.items()}


@pytest.mark.parametrize("depth", [150, 900, 980, 100_000])
@pytest.mark.parametrize("pair", [("[", "]"), ('{"text":', "}")])
def test_very_deep_json_is_refused_by_every_reader(depth, pair):
    deep = pair[0] * depth + '"x"' + pair[1] * depth
    file = save("deep.json", f'[{{"id": "q1", "question": "?", "answer": {deep}, "prediction": {deep}}}]')
    answers = save("p.json", ANSWERS)
    for command in (
        ["score", file, answers],
        ["score", GOLD, file],
        ["score", GOLD, answers, "--ids", file],
        ["score", GOLD, answers, "--no-answer-scores", file],
        ["wer", GOLD, file],
        ["wer", GOLD, save("folder/q1.json", deep).parent],
    ):
        assert "nested too deeply" in refusal(*command)
    in_a_cell = sheet("both.csv", SHEET.assign(answer=deep, prediction=deep))
    assert report("score", in_a_cell)["total"] == 4


KEYS = st.sampled_from(
    [
        *("id", "question", "context", "answer", "answers", "answer_2", "judges", "text", "prediction", "transcript"),
        *("score", "start", "end", "doc", "data", "audio", "0", "prompt", "response", "target", "filtered_resps"),
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 12.0, float("nan"), "", "a; b", "q_1", "1.wav", "& SPEAKER_1: hi"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=5,
)


@settings(max_examples=200)
@given(
    st.lists(st.dictionaries(KEYS, VALUES, max_size=6), min_size=1, max_size=3),
    st.sampled_from([{}, {"id": "q_1", "question": "?", "answer": "hi"}]),
    st.sampled_from([None, "id=", "question=,context=", "id=doc.id,answer=doc.0,prediction=data.text"]),
)
def test_any_records_are_read_or_refused(tmp_path_factory, records, usual, option):
    rows = [usual | record for record in records]
    path = save(tmp_path_factory.getbasetemp() / "any.json", rows if len(rows) > 1 else rows[0])
    for read in (read_gold, read_answers, read_heard, read_ids):
        try:
            read(path, columns=Columns.of(option))
        except InputError as error:
            assert str(error).startswith(str(path))
