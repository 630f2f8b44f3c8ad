"""Turns the original files of a T5 or Marian model into a folder that `Model` loads.

CTranslate2's own converter needs torch and transformers, which are a gigabyte to install.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from domain.errors import InputError
from trueup.providers.engines.local.files import WEIGHTS, config_of, model_file, read_json
from trueup.providers.engines.local.model import PIECES
from trueup.providers.engines.local.weights import Weights, read_weights

ACTIVATIONS = {
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gated-gelu": Activation.GELUTanh,
    "swish": Activation.SWISH,
    "silu": Activation.SWISH,
}
NEVER = -1e9  # a bias that keeps a token from being chosen


def convert(model: str, folder: Path, quantization: str = "int8") -> None:
    config = config_of(model)
    is_t5 = config["model_type"] == "t5"
    pieces = model_file(model, "spiece.model" if is_t5 else "source.spm")
    ids = {} if is_t5 else read_json(model, "vocab.json")
    weights = model_file(model, *WEIGHTS)
    try:
        splitter = SentencePieceProcessor(model_file=str(pieces))
        spec = (_t5_spec if is_t5 else _marian_spec)(config, read_weights(weights))
        if is_t5:
            ids = {splitter.id_to_piece(number): number for number in range(len(splitter))}
        tokens = {number: token for token, number in ids.items()}
        rows = len(spec.decoder.projection.weight)
        vocabulary = [tokens.get(number, f"<unused_{number}>") for number in range(rows)]
        spec.register_source_vocabulary(vocabulary)
        spec.register_target_vocabulary(vocabulary)
        spec.config.decoder_start_token = vocabulary[config["decoder_start_token_id"]]
        spec.validate()
        spec.optimize(quantization=quantization)
    except Exception as error:  # a damaged file can fail in any of four libraries, in any way
        why = f"{type(error).__name__}: {error}"[:200]
        raise InputError(f"cannot read the model {model} in {weights.parent} ({why})") from None
    spec.save(str(folder))
    shutil.copyfile(pieces, folder / PIECES)


def _t5_spec(config: dict[str, Any], weights: Weights) -> Any:
    feed_forward = config.get("feed_forward_proj", "relu")
    gated = feed_forward.startswith("gated-")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=ACTIVATIONS[feed_forward],
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    fill = _Filler(weights)
    spec.encoder.embeddings[0].weight = fill.array("shared.weight")
    spec.decoder.embeddings.weight = fill.array("shared.weight")
    spec.decoder.projection.weight = fill.array("lm_head.weight", "shared.weight")
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        fill.norm(stack.layer_norm, f"{side}.final_layer_norm")
        for number, layer in enumerate(stack.layer):
            block = f"{side}.block.{number}.layer"
            attentions = [(layer.self_attention, "SelfAttention")]
            if side == "decoder":
                attentions.append((layer.attention, "EncDecAttention"))
            for place, (attention, name) in enumerate(attentions):
                fill.attention(attention, [f"{block}.{place}.{name}.{part}" for part in "qkvo"])
                fill.norm(attention.layer_norm, f"{block}.{place}.layer_norm")
                attention.queries_scale = 1.0
            layer.self_attention.relative_attention_bias = fill.array(
                f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
            )
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            last = f"{block}.{len(attentions)}"
            fill.norm(layer.ffn.layer_norm, f"{last}.layer_norm")
            fill.linear(layer.ffn.linear_0, f"{last}.DenseReluDense.{'wi_0' if gated else 'wi'}")
            fill.linear(layer.ffn.linear_1, f"{last}.DenseReluDense.wo")
            if gated:
                fill.linear(layer.ffn.linear_0_noact, f"{last}.DenseReluDense.wi_1")
    return spec


def _marian_spec(config: dict[str, Any], weights: Weights) -> Any:
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=ACTIVATIONS[config["activation_function"]],
    )
    fill = _Filler(weights)
    # These are one matrix, and a file may hold it under any of its names.
    shared = ("model.shared.weight", "model.encoder.embed_tokens.weight", "lm_head.weight")
    for layer in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        layer.weight = fill.array(*shared)
    bias = np.zeros(len(spec.decoder.projection.weight), np.float32)
    bias += np.ravel(weights.get("final_logits_bias", 0))
    bias[config["pad_token_id"]] = NEVER
    spec.decoder.projection.bias = bias
    width = config["d_model"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = width**0.5 if config.get("scale_embedding") else 1.0
        stack.position_encodings.encodings = _sinusoids(config["max_position_embeddings"], width)
        for number, layer in enumerate(stack.layer):
            block = f"model.{side}.layers.{number}"
            attentions = [(layer.self_attention, "self_attn")]
            if side == "decoder":
                attentions.append((layer.attention, "encoder_attn"))
            for attention, name in attentions:
                parts = [f"{block}.{name}.{part}_proj" for part in ("q", "k", "v", "out")]
                fill.attention(attention, parts)
                fill.norm(attention.layer_norm, f"{block}.{name}_layer_norm")
            fill.norm(layer.ffn.layer_norm, f"{block}.final_layer_norm")
            fill.linear(layer.ffn.linear_0, f"{block}.fc1")
            fill.linear(layer.ffn.linear_1, f"{block}.fc2")
    return spec


def _sinusoids(positions: int, width: int) -> NDArray[np.float32]:
    angles = np.outer(np.arange(positions), 10000 ** (-np.arange(0, width, 2) / width))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


class _Filler:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def array(self, *names: str) -> NDArray[np.float32]:
        """A copy of the first that exists: quantizing works in place."""
        name = next((name for name in names if name in self._weights), names[0])
        return self._weights[name].astype(np.float32, order="C")

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma = self.array(f"{name}.weight")
        if f"{name}.bias" in self._weights:
            spec.beta = self.array(f"{name}.bias")

    def linear(self, spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([self.array(f"{name}.weight") for name in names])
        if f"{names[0]}.bias" in self._weights:
            spec.bias = np.concatenate([self.array(f"{name}.bias") for name in names])

    def attention(self, spec: Any, names: Sequence[str]) -> None:
        """Self-attention fuses all three projections; cross-attention, the key and the value."""
        query, key, value, out = names
        fused = [[query, key, value]] if len(spec.linear) == 2 else [[query], [key, value]]
        for linear, group in zip(spec.linear, [*fused, [out]], strict=True):
            self.linear(linear, *group)
