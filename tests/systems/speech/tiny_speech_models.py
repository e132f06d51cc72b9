"""Speech models of their real classes with a few random weights, saved in the layouts of their real repositories.

Each function fills the folder `model`, and returns the part of the model that writes text, as it stands in memory.
"""

import base64
import json
from pathlib import Path

import peft
import tokenizers
import torch
import transformers as t
from safetensors.torch import load as load_weights
from safetensors.torch import save_file

from support import load, save

FOLDER = Path("model")
SPECIAL = ["<pad>", "<start>", "<end>", "<audio>", "<audio_start>", "<audio_end>", "<image>", "<video>", "<eye>"]
PAD, START, END, AUDIO, AUDIO_START, AUDIO_END, IMAGE, VIDEO, EYE = range(256, 256 + len(SPECIAL))
VOCABULARY = 256 + len(SPECIAL)

TEXT = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "pad_token_id": PAD,
    "bos_token_id": START,
    "eos_token_id": END,
}
WHISPER_LIKE = {"d_model": 16, "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 32}
LAYER = {"hidden_size": 16, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
ROPE = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}}

PLAIN_TEMPLATE = (
    "{% for message in messages %}<start>{{ message.role }} {{ message.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}<start>assistant {% endif %}"
)


def template(clip):
    parts = (
        "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
        "{% if part.type == 'audio' %}" + clip + "{% else %}{{ part.text }}{% endif %}{% endfor %}{% endif %}"
    )
    return PLAIN_TEMPLATE.replace("{{ message.content }}", parts)


def byte_tokenizer(kind=t.TokenizersBackend, chat_template=None, **named):
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({letter: i for i, letter in enumerate(letters)}, []))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = tokenizers.decoders.ByteLevel()
    backend.add_special_tokens(SPECIAL)
    return kind(
        tokenizer_object=backend,
        pad_token="<pad>",
        eos_token="<end>",
        chat_template=chat_template,
        extra_special_tokens=named,
    )


def saved(model):
    """The model with weights so large that its replies vary with what it is given."""
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.ndim > 1:
                parameter.normal_(std=1.5 * parameter[0].numel() ** -0.5)
    model.save_pretrained(FOLDER)
    return model.eval()


def save_processor(name, features, tokenizer, **fields):
    """As older repositories have it: one file describes the parts for sound and for pictures."""
    tokenizer.save_pretrained(FOLDER)
    save(
        FOLDER / "preprocessor_config.json", json.loads(features.to_json_string()) | {"processor_class": name} | fields
    )


def add_adapter(model, folder, targets, stored_name):
    config = peft.LoraConfig(r=4, lora_alpha=8, target_modules=targets, init_lora_weights=False)
    config.base_model_name_or_path = "some/other-model"
    config.save_pretrained(folder)
    model.add_adapter(config)
    weights = {stored_name(name): weight for name, weight in model.get_adapter_state_dict().items()}
    save_file(weights, folder / "adapter_model.safetensors")
    return model.eval()


def granite_speech():
    tokenizer = byte_tokenizer(chat_template=PLAIN_TEMPLATE, audio_token="<audio>")
    t.GraniteSpeechProcessor(t.GraniteSpeechFeatureExtractor(), tokenizer).save_pretrained(FOLDER)
    config = t.GraniteSpeechConfig(
        text_config={"model_type": "granite", "attention_multiplier": 0.1, **TEXT},
        encoder_config={"num_layers": 2, "hidden_dim": 16, "num_heads": 2, "dim_head": 8},
        projector_config={"model_type": "blip_2_qformer", "encoder_hidden_size": 16, **LAYER},
        audio_token_index=AUDIO,
        tie_word_embeddings=False,
    )

    def stored_name(name):
        return name.replace("model.language_model.", "base_model.model.language_model.model.")

    return add_adapter(
        saved(t.GraniteSpeechForConditionalGeneration(config)), FOLDER, ["q_proj", "v_proj"], stored_name
    )


def phi4_multimodal(**options):
    tokenizer = byte_tokenizer(chat_template=template("<audio>"), audio_token="<audio>", image_token="<image>")
    features = t.Phi4MultimodalFeatureExtractor()
    save_processor("Phi4MultimodalProcessor", features, tokenizer, image_processor_type="Phi4MultimodalImageProcessor")
    widths = dict.fromkeys(["ext_pw_out_channel", "depthwise_separable_out_channel", "nemo_conv_channels"], 16)
    config = t.Phi4MultimodalConfig(
        vision_config={**LAYER, "image_token_id": IMAGE},
        audio_config={**LAYER, **widths, "num_blocks": 1, "audio_token_id": AUDIO},
        **TEXT,
        **options,
    )
    targets = r"model.layers.\d+.((self_attn.(qkv|o)_proj)|(mlp.(gate_up|down)_proj))"
    return add_adapter(saved(t.Phi4MultimodalForCausalLM(config)), FOLDER / "speech-lora", targets, str)


def omni(processor, whole, thinker, architecture):
    """The repository holds the whole model, whose speaking parts are of no use here."""
    tokenizer = byte_tokenizer(
        chat_template=template("<audio_start><audio><audio_end>"),
        audio_token="<audio>",
        audio_bos_token="<audio_start>",
        audio_eos_token="<audio_end>",
        image_token="<image>",
        video_token="<video>",
        vision_bos_token="<eye>",
        vision_eos_token="<eye>",
    )
    features = t.WhisperFeatureExtractor(feature_size=128)
    save_processor(processor, features, tokenizer, image_processor_type="Qwen2VLImageProcessor")
    marks = {"audio_start_token_id": AUDIO_START, "audio_end_token_id": AUDIO_END, "vision_start_token_id": EYE}
    model = saved(whole(whole.config_class(thinker_config=thinker | marks, enable_audio_output=False)))
    weights = load_weights((FOLDER / "model.safetensors").read_bytes())
    save_file(weights | {"talker.codec_head.weight": torch.ones(2, 2)}, FOLDER / "model.safetensors")
    save(
        FOLDER / "config.json",
        load(FOLDER / "config.json") | {"architectures": [architecture], "enable_audio_output": True},
    )
    save(FOLDER / "spk_dict.pt", "A pickle, which must never be opened.")
    return model.thinker


def qwen2_5_omni():
    thinker = {
        "text_config": TEXT | ROPE,
        "audio_config": WHISPER_LIKE | {"output_dim": 32},
        "vision_config": {
            "depth": 1,
            "hidden_size": 16,
            "intermediate_size": 16,
            "num_heads": 2,
            "out_hidden_size": 32,
        },
        "audio_token_index": AUDIO,
    }
    return omni("Qwen2_5OmniProcessor", t.Qwen2_5OmniForConditionalGeneration, thinker, "Qwen2_5OmniModel")


def qwen3_omni():
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
    thinker = {
        "text_config": TEXT | ROPE | {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
        "audio_config": WHISPER_LIKE | {"output_dim": 32, "downsample_hidden_size": 8},
        "vision_config": vision | {"deepstack_visual_indexes": [0]},
        "audio_token_id": AUDIO,
    }
    whole = t.Qwen3OmniMoeForConditionalGeneration
    return omni("Qwen3OmniMoeProcessor", whole, thinker, whole.__name__)


def audio_flamingo3():
    features = t.WhisperFeatureExtractor(feature_size=128)
    processor = t.AudioFlamingo3Processor(features, byte_tokenizer(), template("<audio>"), audio_token="<audio>")
    processor.save_pretrained(FOLDER)
    config = t.AudioFlamingo3Config(
        audio_config=LAYER, text_config={"model_type": "qwen2", **TEXT}, audio_token_id=AUDIO
    )
    return saved(t.AudioFlamingo3ForConditionalGeneration(config))


def gemma3n():
    tokenizer = byte_tokenizer(
        chat_template=template("<audio>"),
        audio_token="<audio>",
        boa_token="<audio_start>",
        eoa_token="<audio_end>",
        image_token="<image>",
        boi_token="<eye>",
        eoi_token="<eye>",
    )
    features = t.Gemma3nAudioFeatureExtractor()
    save_processor("Gemma3nProcessor", features, tokenizer, image_processor_type="SiglipImageProcessor")
    text = TEXT | {
        "num_hidden_layers": 4,
        "head_dim": 16,
        "layer_types": ["sliding_attention", "full_attention"] * 2,
        "sliding_window": 300,
        "num_kv_shared_layers": 2,
        "vocab_size_per_layer_input": AUDIO,
        "hidden_size_per_layer_input": 8,
        "laurel_rank": 4,
        "tie_word_embeddings": False,
    }
    audio = {"hidden_size": 16, "conf_num_attention_heads": 2, "conf_num_hidden_layers": 1}
    config = t.Gemma3nConfig(
        text_config=text,
        audio_config=audio | {"sscp_conv_channel_size": (4, 4), "vocab_offset": AUDIO, "vocab_size": 6},
        vision_config={"architecture": "test_resnet", "hidden_size": 16, "vocab_offset": AUDIO, "vocab_size": 1},
        audio_token_id=AUDIO,
        image_token_id=IMAGE,
        tie_word_embeddings=False,
    )
    return saved(t.Gemma3nForConditionalGeneration(config))


def qwen2_audio():
    marks = {"audio_token": "<audio>", "audio_bos_token": "<audio_start>", "audio_eos_token": "<audio_end>"}
    features = t.WhisperFeatureExtractor(feature_size=128)
    chat_template = template("<audio_start><audio><audio_end>")
    t.Qwen2AudioProcessor(features, byte_tokenizer(), chat_template, **marks).save_pretrained(FOLDER)
    config = t.Qwen2AudioConfig(
        audio_config=WHISPER_LIKE | {"num_mel_bins": 128},
        text_config={"model_type": "qwen2", **TEXT},
        audio_token_index=AUDIO,
    )
    return saved(t.Qwen2AudioForConditionalGeneration(config))


def voxtral():
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    names = [
        str(getattr(token["token_str"], "value", token["token_str"])) for token in Tekkenizer.DEPRECATED_SPECIAL_TOKENS
    ]
    names += ["[AUDIO]", "[BEGIN_AUDIO]", "[TRANSCRIBE]"]
    vocabulary = {
        "config": {
            "pattern": r"\S+|\s+",
            "num_vocab_tokens": 256,
            "default_vocab_size": 320,
            "default_num_special_tokens": 64,
            "version": "v7",
        },
        "vocab": [
            {"rank": i, "token_bytes": base64.b64encode(bytes([i])).decode(), "token_str": None} for i in range(256)
        ],
        "special_tokens": [{"rank": i, "token_str": name, "is_control": True} for i, name in enumerate(names)],
        "audio": {
            "sampling_rate": 16000,
            "frame_rate": 12.5,
            "chunk_length_s": 30.0,
            "audio_encoding_config": {"num_mel_bins": 128, "hop_length": 160, "window_size": 400},
        },
    }
    mistral = t.MistralCommonBackend(save("tekken.json", vocabulary))
    t.VoxtralProcessor(t.WhisperFeatureExtractor(feature_size=128), mistral).save_pretrained(FOLDER)
    text = TEXT | {"vocab_size": 320, "head_dim": 16, "eos_token_id": mistral.eos_token_id}
    config = t.VoxtralConfig(audio_config=LAYER, text_config=text, audio_token_id=names.index("[AUDIO]"))
    return saved(t.VoxtralForConditionalGeneration(config))


def moonshine():
    features = t.Wav2Vec2FeatureExtractor(do_normalize=False, return_attention_mask=True)
    save_processor("Wav2Vec2Processor", features, byte_tokenizer())
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2}
    config = t.MoonshineConfig(
        vocab_size=VOCABULARY,
        hidden_size=32,
        intermediate_size=32,
        decoder_start_token_id=START,
        eos_token_id=END,
        pad_token_id=END,
        tie_word_embeddings=False,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    return saved(t.MoonshineForConditionalGeneration(config))


def parakeet_tdt():
    tokenizer = byte_tokenizer(t.ParakeetTokenizer)
    t.ParakeetProcessor(t.ParakeetFeatureExtractor(), tokenizer, blank_token="<eye>").save_pretrained(FOLDER)
    config = t.ParakeetTDTConfig(
        encoder_config=LAYER | {"subsampling_conv_channels": 8},
        vocab_size=VOCABULARY,
        decoder_hidden_size=16,
        pad_token_id=PAD,
        blank_token_id=EYE,
    )
    model = t.ParakeetForTDT(config)
    durations = list(range(VOCABULARY, VOCABULARY + len(config.durations)))
    model.generation_config.update(decoder_start_token_id=EYE, eos_token_id=None, suppress_tokens=durations)
    return saved(model)
