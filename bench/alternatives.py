"""What people use without spokenqa. bench/models.py runs each as: alternatives.py NAME MODEL INPUT OUTPUT BATCH"""

import json
import sys
import time
from pathlib import Path

import torch
import transformers


def qa_pipeline(model: str, source: Path, batch: int) -> dict[str, str]:
    """Needs transformers 4.57. Windows and answer length are spokenqa's defaults for HeySQuAD."""
    rows = [json.loads(line) for line in source.read_text().splitlines()]
    pipeline = transformers.pipeline("question-answering", model, device="cpu")
    started = time.perf_counter()
    inputs = {name: [row[name] for row in rows] for name in ("question", "context")}
    answers = pipeline(**inputs, batch_size=batch, max_seq_len=512, doc_stride=128, max_answer_len=30)
    print(time.perf_counter() - started)
    return {row["id"]: answer["answer"] for row, answer in zip(rows, answers, strict=True)}


@torch.inference_mode()
def paper_recipe(model: str, source: Path, batch: int) -> dict[str, str]:
    """One fp32 pass for each judge's row, padded to 512 tokens."""
    rows = [json.loads(line) for line in source.read_text().splitlines()]
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(model, dtype=torch.float32)
    answers = {}
    for part in (rows[at : at + batch] for at in range(0, len(rows), batch)):
        texts = [[row[name] for row in part] for name in ("question", "context")]
        options = {"truncation": "only_second", "padding": "max_length", "max_length": 512, "return_tensors": "pt"}
        inputs = tokenizer(*texts, return_offsets_mapping=True, **options)
        offsets = inputs.pop("offset_mapping")
        output = network(**inputs)
        for i, (row, start, end) in enumerate(zip(part, output.start_logits, output.end_logits, strict=True)):
            inside = torch.tensor([side == 1 for side in inputs.sequence_ids(i)])
            scores = (start[:, None] + end).masked_fill(~(inside[:, None] & inside).triu().tril(199), -torch.inf)
            first, last = divmod(int(scores.argmax()), 512)
            text = row["context"][offsets[i, first, 0] : offsets[i, last, 1]]
            answers[row["id"]] = text if scores.max() > start[0] + end[0] else ""
    return answers


def lm_eval(model: str, source: Path, batch: int) -> dict[str, str]:
    """lm-evaluation-harness's own generation in fp32, on the prompts that spokenqa would send."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    rows = [json.loads(line) for line in source.read_text().splitlines()]
    template = (Path(__file__).parent.parent / "harness/spokenqa/tasks/prompts/passage-1.txt").read_text().strip()
    runner = HFLM(model, dtype="float32", device="cpu", batch_size=batch)
    started = time.perf_counter()
    options = {"until": [], "max_gen_toks": 30, "do_sample": False}
    prompts = [runner.apply_chat_template([{"role": "user", "content": template.format(**row)}]) for row in rows]
    replies = runner.generate_until([Instance("generate_until", {}, (prompt, options), 0) for prompt in prompts])
    print(time.perf_counter() - started)
    return {row["id"]: reply for row, reply in zip(rows, replies, strict=True)}


def speech_pipeline(model: str, source: Path, batch: int) -> dict[str, str]:
    """At its default of five beams, and told the language, as spokenqa does."""
    import soundfile
    import soxr

    paths = sorted(source.glob("*.wav"))
    pipeline = transformers.pipeline("automatic-speech-recognition", model, device="cpu")
    started = time.perf_counter()
    clips = [soxr.resample(*soundfile.read(path, dtype="float32"), 16000) for path in paths]
    heard = pipeline(clips, batch_size=batch, generate_kwargs={"language": "en", "task": "transcribe", "num_beams": 5})
    print(time.perf_counter() - started)
    return {path.stem: result["text"] for path, result in zip(paths, heard, strict=True)}


if __name__ == "__main__":
    name, model, source, output, batch = sys.argv[1:]
    Path(output).write_text(json.dumps(globals()[name](model, Path(source), int(batch))))
