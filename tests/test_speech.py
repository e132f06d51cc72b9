import io
import os
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
import soxr

from speak import speak
from spokenqa import benchmarks
from spokenqa.benchmarks import heysquad
from spokenqa.systems.speech.audio import pieces
from spokenqa.systems.speech.clips import from_hub
from support import ABOUT, DISTILBERT, first_judge, journal_has_results, kill_when, load, refusal, report, run, save

pytestmark = pytest.mark.xdist_group("speech")
WAV2VEC, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-base"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    speak("sample-spoken", 4, folder)
    return folder


@pytest.mark.parametrize("recogniser", [WHISPER, WAV2VEC])
def test_from_sound_to_score(clips, recogniser):
    command = ["run", "sample-spoken", DISTILBERT, "--asr", recogniser, "--audio", clips, "-o", "p.json"]
    run(*command)
    found = report("score", "sample-spoken", "p.json", "--similarity")
    assert (found["total"], found["f1"] > 60) == (4, True)
    assert "input:audio" in found["signature"]
    assert {"wer_band", "similarity", "question_type"} == found["slices"].keys()
    assert report("wer", "sample-spoken", "p.transcripts.json", "--ids", "p.transcripts.json")["wer_mean"] < 0.5
    assert load("p.run.json")["recogniser"]["system"] == recogniser
    assert recogniser not in run(*command).stderr  # The transcripts are reused.


def test_any_format_rate_and_length_and_a_bad_clip(clips):
    samples, rate = soundfile.read(clips / "invented-p3-q1.wav")
    Path("audio").mkdir()
    for name, own_rate in (("p1-q1.FLAC", 44100), ("p1-q2.mp3", 24000), ("p1-q3.ogg", 8000)):
        mono = soxr.resample(samples, rate, own_rate)
        soundfile.write(f"audio/invented-{name}", np.stack([0 * mono, mono], axis=1), own_rate)
    soundfile.write("audio/invented-p2-q1.wav", np.concatenate([samples, np.zeros(31 * rate), samples]), rate)
    save("audio/invented-p2-q2.wav", "not sound")
    result = run(
        "transcribe", "sample-spoken", "openai/whisper-tiny", "--audio", "audio", "--beams", 1, "-o", "t.json", code=1
    )
    assert "not readable as audio: 'invented-p2-q2'" in result.stderr
    assert [text.lower().count("railway") for text in load("t.json").values()] == [1, 1, 1, 2]
    assert load("t.run.json")["settings"]["num_beams"] == 1


def test_long_clips_are_cut_in_silence_and_lose_nothing():
    samples = np.ones(7000, np.float32)
    samples[2400:2420] = 0
    parts = pieces(samples, 100)
    assert (sum(map(len, parts)), max(map(len, parts)) <= 3000, 2400 <= len(parts[0]) < 2420) == (7000, True, True)


def test_transcribing_resumes_and_shards(clips):
    command = ["transcribe", "sample-spoken", WAV2VEC, "--audio", clips, "--batch-size", 1, "-o"]
    kill_when([*command, "t.json"], lambda: journal_has_results("t.json"))
    assert "Resuming" in run(*command, "t.json").stderr
    for number in (1, 2):
        run(*command, f"{number}.json", "--shard", f"{number}/2")
    run("merge", "2.json", "1.json", "-o", "merged.json")
    assert Path("merged.json").read_bytes() == Path("t.json").read_bytes()


def test_speech2text_runs(clips):
    """With random weights: this shows that the architecture loads and decodes, not what it hears."""
    import sentencepiece
    import transformers as t

    Path("s2t").mkdir()
    with Path("s2t/sentencepiece.bpe.model").open("wb") as file:
        texts = iter(benchmarks.load("sample-spoken").typed)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=texts, model_writer=file, vocab_size=50, minloglevel=2
        )
    units = sentencepiece.SentencePieceProcessor("s2t/sentencepiece.bpe.model").id_to_piece(list(range(3, 50)))
    save("s2t/vocab.json", {unit: i for i, unit in enumerate(["<s>", "<pad>", "</s>", "<unk>", *units])})
    t.Speech2TextTokenizer("s2t/vocab.json", "s2t/sentencepiece.bpe.model").save_pretrained("s2t")
    t.Speech2TextFeatureExtractor().save_pretrained("s2t")
    t.set_seed(0)
    config = t.Speech2TextConfig(vocab_size=51, d_model=16, encoder_layers=1, decoder_layers=1, conv_channels=16)
    t.Speech2TextForConditionalGeneration(config).save_pretrained("s2t")
    run("transcribe", "sample-spoken", "s2t", "--audio", clips, "--limit", 1, "--beams", 2, "-o", "t.json")
    assert list(load("t.json")) == ["invented-p1-q1"]


def test_own_transcripts_are_never_passed_off_as_the_released_ones():
    gold = benchmarks.load("sample-spoken")
    save("heard.json", dict(zip(gold.by_id, gold.typed, strict=True)) | {"invented-p1-q1": ""})
    run("run", "sample-spoken", "no-answer", "--questions", "heard.json", "-o", "p.json")
    submit = ["submit", "mine", "--benchmark", "sample-spoken", "--predictions", "p.json", *ABOUT]
    assert "input was audio" in refusal(*submit, "--input", "human-transcripts")
    run(*submit, "--recogniser", "My recogniser")
    run("build")
    assert load("submissions/mine/transcripts/sample-spoken.dev.json") == load("heard.json")
    assert "My recogniser, WER 0.083" in Path("site/sample-passages.html").read_text()
    assert [row["input"] for row in load("site/leaderboard.json")["results"]] == ["audio"]


@pytest.fixture
def hub(data, tmp_path, monkeypatch):
    """Writes Parquet files where the loaders look for a copy of the Hub's."""
    root = tmp_path / "data"
    for condition, sha256 in heysquad._SHA256.items():
        file = f"HeySQuAD_json/HeySQuAD_test/dev-common-{condition}-1002.json"
        (root / "HeySQuAD" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(heysquad.REPOSITORY.fetch(file, sha256), root / "HeySQuAD" / file)
    monkeypatch.setitem(os.environ, "SPOKENQA_DATA", str(root))

    def write(name, rows):
        folder = root / name / "data"
        folder.mkdir(parents=True, exist_ok=True)
        features = '{"info": {"features": {"audio": {"_type": "Audio"}}}}'
        for i, half in enumerate((rows[:500], rows[500:])):
            table = pa.Table.from_pylist(half).replace_schema_metadata({"huggingface": features})
            pq.write_table(table, folder / f"validation-0000{i}-of-00002.parquet")

    return write


def human_rows(ids, sound=b""):
    return [
        {
            "audio": {"bytes": sound, "path": "clip.wav"},
            "transcription": "what color",
            "question": "What colour?",
            "context": f"Door {i % 40} is red.",
            "id": key,
            "is_impossible": i % 3 > 0,
            "answers": [] if i % 3 else [{"answer_start": 10 + (i % 40 > 9), "text": "red"}],
        }
        for i, key in enumerate(ids)
    ]


def test_the_full_split_has_squad_2_scoring_and_needs_no_audio(hub):
    rows = human_rows(map(str, range(4158)))
    save("p.json", dict.fromkeys(map(str, range(4158)), ""))
    hub("HeySQuAD_human", rows[:-1])
    assert "4,157 validation questions" in refusal("score", "heysquad-human-full", "p.json")
    hub("HeySQuAD_human", [{k: v for k, v in row.items() if k != "transcription"} for row in rows])
    assert "lacks the columns transcription" in refusal("score", "heysquad-human-full", "p.json")
    hub("HeySQuAD_human", [{k: v for k, v in row.items() if k != "audio"} for row in rows])
    found = report("score", "heysquad-human-full", "p.json")
    assert [found[key] for key in ("HasAns_total", "HasAns_f1", "NoAns_total", "NoAns_f1")] == [1386, 0, 2772, 100]


def test_hub_audio_is_selected_by_id(hub, clips):
    ids = list(first_judge("heysquad-human"))
    samples, rate = soundfile.read(clips / "invented-p3-q1.wav")
    soundfile.write(sound := io.BytesIO(), soxr.resample(samples, rate, 48000), 48000, format="FLAC")
    hub("HeySQuAD_human", human_rows(["other", *ids[:0:-1]]))
    assert f"no clip for 1 questions of heysquad-human dev: '{ids[0]}'" in refusal(
        "transcribe", "heysquad-human", WAV2VEC, "-o", "t.json"
    )
    hub("HeySQuAD_human", human_rows(ids[:0:-1]) + human_rows(ids[:1], sound.getvalue()))
    run("transcribe", "heysquad-human", WAV2VEC, "--limit", 1, "-o", "t.json")
    assert load("t.json")[ids[0]] == "why was the railway closed"


def test_machine_audio_is_joined_on_question_and_context(hub):
    typed = benchmarks.load("heysquad-text").questions
    hub(
        "HeySQuAD_machine",
        [
            {"audio": {"bytes": q.question.encode(), "path": ""}, "question": q.question, "context": q.context}
            for q in typed
        ],
    )
    found = from_hub(benchmarks.load("heysquad-machine"))
    assert {k: sound.decode().split() for k, sound in found.read(found.ids)} == {
        q.id: q.question.split() for q in typed
    }


def test_whisper_in_fp32_gives_the_pipelines_transcripts(clips):
    from alternatives import speech_pipeline

    run("transcribe", "sample-spoken", "openai/whisper-tiny", "--audio", clips, "--precision", "fp32", "-o", "t.json")
    assert load("t.json") == {
        key: text.strip() for key, text in speech_pipeline("openai/whisper-tiny", clips, 1).items()
    }
