"""Rooms, noise and lines, measured on the sound that comes out."""

import hashlib
import io
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import signal

import spokenqa
from spokenqa.conditions.sound import RATE, Sound, resampled
from spokenqa.conditions.steps import steps_in
from spokenqa.conditions.steps.noise import Noise
from spokenqa.conditions.steps.phone import LINE_RATE, Phone, on_the_line
from spokenqa.conditions.steps.reverb import Reverb
from support import ABOUT, card_file, doors, load, pinned, refusal, report, run, save, sheet, tones

IDS = [row["id"] for row in doors(3)]


def tone(pitch, seconds=1.0, rate=RATE):
    return (0.2 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def recording(name, samples, rate=RATE):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, samples, rate)
    return name


def decibels(samples, reference):
    return 10 * np.log10(np.mean(np.square(samples)) / np.mean(np.square(reference)) + 1e-20)


def strongest_pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


def noise_from(path, snr=5):
    return steps_in({"noise": snr, "noise_from": path})[0]


def faq(**conditions):
    tones("benchmarks/clips", IDS)
    files = pinned(sheet("benchmarks/faq.csv", doors(3)))
    return card_file("benchmarks/faq.yaml", files=files, audio="clips", conditions=conditions)


def heard(benchmark, **options):
    clips = {}
    spokenqa.run(benchmark, lambda item: clips.update({item["id"]: item["audio"]}), **options)
    return {key: soundfile.read(io.BytesIO(clip))[0] for key, clip in clips.items()}


@pytest.mark.parametrize("seconds", [0.15, 0.5, 2])
def test_a_room_has_the_decay_time_asked_for(seconds):
    click = np.zeros(RATE // 10, np.float32)
    click[0] = 0.5
    echoes = Reverb(seconds).change(click, seed="q1").astype(float)
    energy_left = np.cumsum(np.square(echoes)[::-1])[::-1]  # This is Schroeder's integral.
    level = 10 * np.log10(energy_left / energy_left[0] + 1e-20)
    fitted = np.flatnonzero((level < -5) & (level > -35))
    assert -60 / np.polyfit(fitted / RATE, level[fitted], 1)[0] == pytest.approx(seconds, rel=0.05)
    assert energy_left[0] == pytest.approx(0.25, rel=0.001)


def test_a_line_passes_only_the_telephone_band():
    def gain(pitch):
        return decibels(Phone().change(tone(pitch), seed="")[2000:-2000], tone(pitch))

    assert [gain(pitch) for pitch in (300, 1010, 3400)] == pytest.approx([0, 0, 0], abs=0.3)
    assert max(gain(pitch) for pitch in (50, 190, 3550, 5000, 7000)) < -50


def test_a_line_has_the_levels_of_g711():
    sweep = signal.chirp(np.arange(RATE) / RATE, 400, 1, 3000) * np.linspace(0, 1, RATE)
    levels = np.unique(np.abs(on_the_line(sweep.astype(np.float32))) * 32768)
    standard = {((8 * step + 132) << segment) - 132 for segment in range(8) for step in range(16)}
    assert set(levels) == standard


@pytest.mark.parametrize("level", [4, 0.2])
def test_a_line_adds_the_same_share_of_distortion_to_loud_and_quiet_sound(level):
    clean = level * tone(1013)
    out = Phone().change(clean, seed="")
    assert 33 < decibels(clean, (out - clean)[2000:-2000]) < 42
    assert len(resampled(out, RATE, LINE_RATE)) == LINE_RATE


def test_white_noise_never_changes():
    """Stored runs were made with this noise."""
    noisy = Sound(Noise(10).change(tone(440), seed="q1")).wav()
    assert hashlib.sha256(noisy).hexdigest()[:16] == "d5033b8bbb8c5ac2"
    assert (Noise(10).options(), Noise(10).signature()) == ({"noise": 10}, {"noise": "10dB"})


@pytest.mark.parametrize(
    ("name", "rate", "seconds"), [("a.wav", 8000, 0.25), ("a.flac", 44100, 9), ("a.ogg", 48000, 9), ("a.mp3", 22050, 9)]
)
@pytest.mark.parametrize("snr", [-5, 20])
def test_recorded_noise_has_the_ratio_asked_for_and_its_own_pitch(name, rate, seconds, snr, monkeypatch):
    monkeypatch.setenv("SPOKENQA_CACHE", "cache")
    hum = tone(1200, seconds, rate)
    step = noise_from(recording(name, np.stack([hum, 0 * hum], axis=1), rate), snr)
    added = step.change(tone(440), seed="q1") - tone(440)
    assert decibels(tone(440), added) == pytest.approx(snr, abs=0.01)
    assert strongest_pitch(added) == pytest.approx(1200, abs=2)


def test_a_folder_gives_each_question_its_own_noise_whatever_the_files_are_called():
    for name, pitch in (("one/a.wav", 900), ("one/deep/b.wav", 1500), ("two/z.wav", 900), ("two/y.wav", 1500)):
        recording(name, tone(pitch, 3))
    save("one/LICENSE.txt", "Not a recording.")

    def added(folder):
        return [noise_from(folder).change(tone(440), seed=f"q{i}") - tone(440) for i in range(12)]

    assert {strongest_pitch(noise) for noise in added("one")} == {900, 1500}
    assert np.array_equal(added("one"), added("two"))
    assert noise_from("one") == noise_from("two") != noise_from("two/y.wav")


def test_a_long_recording_is_not_held_in_memory_and_its_silence_is_skipped():
    step = noise_from(recording("long.wav", np.concatenate([np.zeros(200 * RATE), tone(900, 100)])))
    tracemalloc.start()
    ratios = [decibels(tone(440), step.change(tone(440), seed=f"q{i}") - tone(440)) for i in range(8)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ratios == pytest.approx([5] * 8, abs=0.01)
    assert peak < Path("long.wav").stat().st_size / 4


def test_an_mp3_is_decoded_once_and_whole(monkeypatch, capfd):
    monkeypatch.setenv("SPOKENQA_CACHE", "cache")
    path = recording("street.mp3", np.random.default_rng(0).uniform(-0.2, 0.2, 70 * RATE))
    noise_from(path).change(tone(440), seed="q1")
    (copy,) = Path("cache/noise").iterdir()
    written = copy.stat().st_mtime_ns
    noise_from(path).change(tone(440), seed="q2")
    assert (copy.stat().st_mtime_ns, capfd.readouterr().err) == (written, "")
    assert np.abs(soundfile.read(copy)[0] - soundfile.read(path)[0]).max() < 1e-4


def test_steps_apply_in_the_order_of_a_call_and_are_seeded_by_question():
    card = faq()
    room, noisy = heard(card, reverb=0.5), heard(card, noise=10, reverb=0.5)
    added = noisy["q0"] - room["q0"]
    assert decibels(room["q0"], added) == pytest.approx(10, abs=0.05)
    assert decibels(added[-2000:], added[:2000]) == pytest.approx(0, abs=1)  # The noise does not die away.
    alone = heard(card, noise=10)["q0"] - soundfile.read("benchmarks/clips/q0.wav")[0]
    assert np.corrcoef(alone, added[: len(alone)])[0, 1] > 0.999  # A room does not change which noise is drawn.
    assert not np.allclose(room["q0"], room["q1"], atol=0.01)
    assert np.array_equal(room["q1"], heard(card, reverb=0.5, ids=["q1"])["q1"])
    pitches, power = signal.welch(heard(card, phone=True, noise=0, reverb=0.5)["q0"], RATE)
    assert power[pitches > 4200].sum() < power.sum() / 1e5  # The noise went down the line too.


def test_recordings_of_noise_are_named_by_checksum_and_are_not_needed_to_score():
    card = faq(car={"noise": 5, "noise_from": "private/car.wav", "phone": True})
    path = recording("benchmarks/private/car.wav", tone(900, 3))
    by_card = spokenqa.run("faq-car", lambda _: "mauve", "car.json").signature
    by_flags = spokenqa.run(card, lambda _: "mauve", "p.json", noise=5, noise_from=Path(path), phone=True).signature
    checksum = load("p.json")["noise_from"]
    assert all(f"|noise:5dB|noise-from:{checksum}|phone:g711|" in signature for signature in (by_card, by_flags))
    other = save("other.json", dict.fromkeys(IDS, "mauve"))
    assert report("score", card, other, "--noise", 5, "--noise-from", path, "--phone")["signature"] == by_flags
    assert report("score", "faq-car", other)["signature"] == by_card
    assert not any("private" in file.read_text() for file in Path().glob("*.json"))
    recording(path, tone(700, 3))
    assert report("score", "faq-car", other)["signature"] != by_card
    shutil.rmtree("benchmarks/private")
    assert report("score", "faq-car", "car.json")["signature"] == by_card
    assert "there is no recording" in refusal("run", "faq-car", "no-answer", "-o", "again.json")
    run("submit", "mine", "--benchmark", "faq-car", "--predictions", "car.json", *ABOUT)
    run("check")
    run("build")
    assert f"noise {checksum} at 5 dB, phone" in Path("site/faq.html").read_text()


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        (["--noise-from", "silence.wav"], "--noise-from needs --noise"),
        (["--noise", 5, "--noise-from", "absent"], "there is no recording or folder"),
        (["--noise", 5, "--noise-from", ""], "is empty"),
        (["--noise", 5, "--noise-from", "papers"], "holds no recording"),
        (["--noise", 5, "--noise-from", "papers/a.txt"], "not readable as audio"),
        (["--noise", 5, "--noise-from", "silence.wav"], "is silent"),
        (["--reverb", 0], "from 0.1 to 10 seconds"),
        (["--reverb", "nan"], "from 0.1 to 10 seconds"),
    ],
)
def test_bad_options_are_refused(flags, fault):
    recording("silence.wav", np.zeros(RATE))
    save("papers/a.txt", "text")
    assert fault in refusal("export", faq(), *flags, "--audio", "out", "-o", "q.jsonl")


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"noise": 5, "noise_from": "benchmarks/clips"}, "is not the checksum"),
        ({"voice": "benchmarks/own.onnx"}, "is not a voice"),
        ({"voice": "en_US-john-medium:<b>|"}, "is not a voice"),
        ({"voice": "en_US-john-medium\n"}, "is not a voice"),
        ({"voice": ["en_US-john-medium"]}, "is not a voice"),
        ({"reverb": 1e9}, "decay time"),
        ({"phone": "perhaps"}, "Expected `bool`"),
        ({"input": "typed"}, "changes to the sound"),
    ],
)
def test_the_steps_in_a_stored_file_are_not_trusted(fields, fault):
    spokenqa.run(card := faq(), lambda _: "", "p.json", phone=True)
    assert fault in refusal("score", card, save("edited.json", load("p.json") | fields))


def test_a_sheet_without_recordings_is_told_how_to_get_some():
    message = refusal("run", sheet("faq.csv", doors(3)), "no-answer", "--phone", "-o", "p.json")
    assert ("--voice" in message, "--audio" in message) == (True, True)
