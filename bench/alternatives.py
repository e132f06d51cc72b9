"""What people use without spokenqa. bench/models.py runs each as: alternatives.py NAME MODEL INPUT OUTPUT BATCH"""

import json
import os
import sys
import time
from pathlib import Path


def qa_pipeline(model: str, source: Path, batch: int) -> dict[str, str]:
    """Needs transformers 4.57. Windows and answer length are spokenqa's defaults for HeySQuAD."""
    import transformers

    rows = [json.loads(line) for line in source.read_text().splitlines()]
    pipeline = transformers.pipeline("question-answering", model, device="cpu")
    started = time.perf_counter()
    inputs = {name: [row[name] for row in rows] for name in ("question", "context")}
    answers = pipeline(**inputs, batch_size=batch, max_seq_len=512, doc_stride=128, max_answer_len=30)
    print(time.perf_counter() - started)
    return {row["id"]: answer["answer"] for row, answer in zip(rows, answers, strict=True)}


def paper_recipe(model: str, source: Path, batch: int) -> dict[str, str]:
    """One fp32 pass for each judge's row, padded to 512 tokens."""
    import torch
    import transformers

    torch.set_grad_enabled(False)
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


def convert_whisper(model: str, source: Path, batch: int) -> dict[str, str]:
    """faster-whisper's users download a converted model, so this is not timed."""
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(model, copy_files=["tokenizer.json", "preprocessor_config.json"]).convert(str(source))
    return {}


def faster_whisper(model: str, source: Path, batch: int) -> dict[str, str]:
    """In int8, with five beams, told the language, and with no timestamps or second tries."""
    # CTranslate2 imports these for its converters if they are there. Its users need neither.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    from faster_whisper import WhisperModel

    whisper = WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=os.cpu_count())
    options = {"language": "en", "beam_size": 5, "without_timestamps": True, "temperature": 0}
    return {
        path.stem: "".join(segment.text for segment in whisper.transcribe(str(path), **options)[0])
        for path in sorted(source.glob("*.wav"))
    }


if __name__ == "__main__":
    name, model, source, output, batch = sys.argv[1:]
    Path(output).write_text(json.dumps(globals()[name](model, Path(source), int(batch))))
