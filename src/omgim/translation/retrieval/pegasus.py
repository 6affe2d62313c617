"""The default architecture in NumPy. Importing transformers takes longer than most jobs of translation do."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load
from tokenizers import Tokenizer

from omgim.storage.run_info import read_json_object
from omgim.translation.retrieval.network import Network, States, Step, padded

_BLOCKED = np.float32(-1e9)
KeysAndValues = tuple[np.ndarray, np.ndarray]  # each (rows, heads, positions, width)


class PegasusNetwork(Network):
    def __init__(self, folder: Path, source_prefix: str) -> None:
        config = read_json_object(folder / "config.json")
        weights = load((folder / "model.safetensors").read_bytes())
        self._weights = {name.removeprefix("model."): array.astype(np.float32) for name, array in weights.items()}
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        self._source_prefix, self._heads = source_prefix, config["decoder_attention_heads"]
        self._scale = np.float32(config["d_model"] ** 0.5)
        self._encoder, self._decoder = (
            [f"{side}.layers.{number}" for number in range(config[f"{side}_layers"])] for side in ("encoder", "decoder")
        )
        self.prompt, self.end = [config["decoder_start_token_id"]], config["eos_token_id"]
        self.empty = self.encode([""])[0]
        self.positions = config["max_position_embeddings"]
        self.output_weights, self.output_bias = self._weights["shared.weight"], self._weights["final_logits_bias"][0]

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self.encode_targets([self._source_prefix + source for source in sources])

    def encode_targets(self, targets: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(targets))]

    def pieces(self, source: list[int]) -> list[str]:
        return [self._tokenizer.id_to_token(token) or "" for token in source]

    def force(self, sources: Sequence[list[int]], inputs: Sequence[list[int]]) -> States:
        return self._decode(padded(inputs)[0], *self._encode(sources), [])

    def begin(self, sources: Sequence[list[int]]) -> Step:
        encoded, mask, crossing = self._encode(sources)
        owners, past = np.arange(len(sources)), list[KeysAndValues]()

        def step(parents: np.ndarray, tokens: np.ndarray) -> States:
            nonlocal owners
            owners, past[:] = owners[parents], [(keys[parents], values[parents]) for keys, values in past]
            own = [(keys[owners], values[owners]) for keys, values in crossing]
            states = self._decode(tokens[:, None], encoded[owners], mask[owners], own, past)
            return States(*(part[:, 0] for part in states))

        return step

    def _encode(self, sources: Sequence[list[int]]) -> tuple[np.ndarray, np.ndarray, list[KeysAndValues]]:
        ids, is_real = padded(sources)
        x, mask = self._embed("encoder", ids, 0), np.where(is_real, np.float32(0), _BLOCKED)[:, None, None]
        for layer in self._encoder:
            normed, name = self._norm(f"{layer}.self_attn_layer_norm", x), f"{layer}.self_attn"
            x += self._attend(name, normed, self._keys_and_values(name, normed), mask)[0]
            x += self._feed_forward(layer, self._norm(f"{layer}.final_layer_norm", x))
        x = self._norm("encoder.layer_norm", x)
        return x, mask, [self._keys_and_values(f"{layer}.encoder_attn", x) for layer in self._decoder]

    def _decode(
        self,
        ids: np.ndarray,
        encoded: np.ndarray,
        mask: np.ndarray,
        crossing: list[KeysAndValues],
        past: list[KeysAndValues],
    ) -> States:
        """Adds the new positions to `past`."""
        done, length = past[0][0].shape[2] if past else 0, ids.shape[1]
        x, attentions = self._embed("decoder", ids, done), []
        causal = np.triu(np.full((length, done + length), _BLOCKED), done + 1)
        for number, layer in enumerate(self._decoder):
            normed, name = self._norm(f"{layer}.self_attn_layer_norm", x), f"{layer}.self_attn"
            keys, values = self._keys_and_values(name, normed)
            if done:
                keys, values = np.concatenate([past[number][0], keys], 2), np.concatenate([past[number][1], values], 2)
            past[number : number + 1] = [(keys, values)]
            x += self._attend(name, normed, (keys, values), causal)[0]
            normed = self._norm(f"{layer}.encoder_attn_layer_norm", x)
            output, attention = self._attend(f"{layer}.encoder_attn", normed, crossing[number], mask)
            x += output
            attentions.append(attention.mean(1))
            x += self._feed_forward(layer, self._norm(f"{layer}.final_layer_norm", x))
        attention = np.mean(attentions, 0)
        return States(self._norm("decoder.layer_norm", x), attention @ encoded, attention)

    def _embed(self, side: str, ids: np.ndarray, first: int) -> np.ndarray:
        positions = self._weights[f"{side}.embed_positions.weight"][first : first + ids.shape[1]]
        return self.output_weights[ids] * self._scale + positions

    def _linear(self, name: str, x: np.ndarray) -> np.ndarray:
        y = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y.reshape(*x.shape[:-1], -1)

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        y = x - np.einsum("...i->...", x)[..., None] / x.shape[-1]
        y *= (np.einsum("...i,...i->...", y, y)[..., None] / x.shape[-1] + 1e-5) ** -0.5
        y *= self._weights[f"{name}.weight"]
        y += self._weights[f"{name}.bias"]
        return y

    def _feed_forward(self, layer: str, x: np.ndarray) -> np.ndarray:
        return self._linear(f"{layer}.fc2", np.maximum(self._linear(f"{layer}.fc1", x), 0))

    def _by_head(self, name: str, x: np.ndarray) -> np.ndarray:
        return self._linear(name, x).reshape(*x.shape[:2], self._heads, -1).swapaxes(1, 2)

    def _keys_and_values(self, name: str, x: np.ndarray) -> KeysAndValues:
        return self._by_head(f"{name}.k_proj", x), self._by_head(f"{name}.v_proj", x)

    def _attend(self, name: str, x: np.ndarray, read: KeysAndValues, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys, values = read
        scores = self._by_head(f"{name}.q_proj", x) @ keys.swapaxes(2, 3)
        scores *= keys.shape[-1] ** -0.5
        scores += mask
        scores -= scores.max(-1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= np.einsum("...i->...", scores)[..., None]
        return self._linear(f"{name}.out_proj", (scores @ values).swapaxes(1, 2).reshape(x.shape)), scores
