"""Make Whisper's beam search cheaper without changing what it computes."""

from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput


class _SharedCrossAttention(torch.nn.Module):
    """All beams of a clip attend to the same 1,500 frames. transformers keeps a copy of their keys and values for
    each beam, and reorders the copies at every step, which is most of its time. This keeps one for each clip."""

    def __init__(self, attention: Any, beams: int) -> None:
        super().__init__()
        self.attention, self.beams = attention, beams
        self.heard: tuple[Any, Any, Any] = None, None, None

    def forward(self, hidden_states: Any, key_value_states: Any, **_: Any) -> tuple[Any, None]:
        own, clips = self.attention, len(hidden_states) // self.beams

        def by_head(states: Any) -> Any:
            return states.reshape(clips, -1, own.num_heads, own.head_dim).transpose(1, 2).contiguous()

        if self.heard[0] is not key_value_states:
            frames = key_value_states[:: self.beams].contiguous()
            self.heard = key_value_states, by_head(own.k_proj(frames)), by_head(own.v_proj(frames))
        mixed = torch.nn.functional.scaled_dot_product_attention(by_head(own.q_proj(hidden_states)), *self.heard[1:])
        return own.out_proj(mixed.transpose(1, 2).reshape(hidden_states.shape)), None


def share_cross_attention(model: Any, beams: int) -> None:
    for layer in model.model.decoder.layers:
        layer.encoder_attn = _SharedCrossAttention(layer.encoder_attn, beams)


def encode(model: Any, features: Any) -> Any:
    """On a CPU, one clip at a time: a batch's activations would not fit in cache."""
    parts = features.split(1) if features.is_cpu else [features]
    return BaseModelOutput(torch.cat([model.model.encoder(part).last_hidden_state for part in parts]))
