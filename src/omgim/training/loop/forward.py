"""One teacher-forced pass: the model's own forward up to its output layer, then the fast loss."""

import threading
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from omgim.models.tagging import shift_right
from omgim.training.loop.direct import DirectPass, has_direct_pass
from omgim.training.loop.kernels import fast_kernels
from omgim.training.loop.loss import IGNORED_LABEL, SampledSoftmax, summed_loss


@dataclass(frozen=True)
class TeacherForcing:
    model: Any  # unwrapped; `loss` is given the wrapper that keeps several processes in step
    precision: torch.dtype = torch.float32
    random: torch.Generator | None = None  # for passes that run at the same time

    @property
    def replays_layers(self) -> bool:
        """Activation checkpointing runs layers again outside the pass, so both runs must take the stock kernels."""
        return getattr(self.model, "is_activation_checkpointing", False)

    def loss(
        self,
        wrapper: Any,
        batch: dict[str, Tensor],
        smoothing: float = 0.0,
        own_share: float = 0.0,
        sampled: SampledSoftmax | None = None,
    ) -> Tensor:
        """The loss summed over the batch's target tokens. `own_share` is scheduled sampling's share of guesses."""
        labels = batch["labels"]
        decoder_ids = shift_right(self.model, labels)
        if own_share > 0:
            decoder_ids = self.mix_in_guesses(batch, decoder_ids, own_share)
        hidden = self._hidden_states(wrapper, batch, decoder_ids)
        layer, bias = self._output_layer()
        if sampled:
            return sampled.loss(hidden, layer, bias, labels, smoothing, self.random)
        return summed_loss(hidden, layer.weight, bias, labels, smoothing)

    @torch.no_grad()
    def mix_in_guesses(self, batch: dict[str, Tensor], decoder_ids: Tensor, share: float) -> Tensor:
        """A first parallel pass guesses each next token; `share` of the gold inputs then give way to the guesses."""
        hidden = self._hidden_states(self.model, batch, decoder_ids)[:, :-1]
        chosen = (torch.rand(hidden.shape[:2], device=hidden.device, generator=self.random) < share) & (
            batch["labels"][:, 1:] != IGNORED_LABEL
        )
        layer, bias = self._output_layer()
        logits = hidden[chosen] @ layer.weight.to(hidden.dtype).T
        mixed = decoder_ids.clone()
        mixed[:, 1:][chosen] = (logits if bias is None else logits + bias).argmax(-1)
        return mixed

    def _hidden_states(self, model: Any, batch: dict[str, Tensor], decoder_ids: Tensor) -> Tensor:
        """(B, T, D): what the output layer is given. That layer is run on no positions, to skip its cost."""
        if has_direct_pass(model) and not self.replays_layers:
            direct = DirectPass(model, self.precision, self.random)
            return direct.hidden_states(batch["input_ids"], batch["attention_mask"], decoder_ids)
        taken, own = [], threading.get_ident()

        def take(_: Any, inputs: tuple[Tensor, ...]) -> Tensor | None:
            if threading.get_ident() != own:
                return None
            taken.append(inputs[0])
            return inputs[0][:, :0]

        hook = self.model.get_output_embeddings().register_forward_pre_hook(take)
        with hook, fast_kernels(decoder_ids.device, self.precision, not self.replays_layers, self.random):
            model(
                input_ids=batch["input_ids"],
                attention_mask=batch["attention_mask"],
                decoder_input_ids=decoder_ids,
                use_cache=False,
            )
        return taken[0].to(self.precision)

    def _output_layer(self) -> tuple[Any, Tensor | None]:
        bias = getattr(self.model, "final_logits_bias", None)
        return self.model.get_output_embeddings(), bias[0] if bias is not None and bias.any() else None
