"""How close in meaning each transcript is to its typed question (Appendix F of the HeySQuAD paper)."""

from collections.abc import Sequence

from spokenqa.common.errors import require

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def cosines(typed: Sequence[str], heard: Sequence[str]) -> list[float]:
    require("models", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    from spokenqa.systems.model_files import hub_errors

    with hub_errors(MODEL, REVISION):
        model = SentenceTransformer(MODEL, revision=REVISION, model_kwargs={"use_safetensors": True})
    ours, theirs = (model.encode(list(texts), normalize_embeddings=True) for texts in (typed, heard))
    return [float(cosine) for cosine in (ours * theirs).sum(axis=1)]
