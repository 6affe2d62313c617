"""`Seq2SeqTrainer` with omgim's batches, loss and validation."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from transformers import IntervalStrategy, PrinterCallback, Seq2SeqTrainer, Seq2SeqTrainingArguments, TrainerControl

from omgim.models.saving import save_model
from omgim.training.loop.batching import Batches
from omgim.training.loop.callback import RunCallback
from omgim.training.loop.halves import Halves, Race
from omgim.training.loop.loss import IGNORED_LABEL, SampledSoftmax
from omgim.training.loop.optimizer import MuonAdamW, parameter_groups
from omgim.training.loop.products import fast_products
from omgim.training.loop.schedule import rate_factor
from omgim.training.run import TrainingRun

_TOKENS_THAT_SUIT_HALVES = 1536  # in a batch


class Trainer(Seq2SeqTrainer):
    loss_is_scaled_for_ga = True
    control: TrainerControl

    def __init__(self, run: TrainingRun, args: Seq2SeqTrainingArguments, callbacks: Sequence[Any] = ()) -> None:
        self.run, self.callback, plan = run, RunCallback(run), run.plan
        args._n_gpu = min(args.n_gpu, 1)  # several GPUs take a process each, not DataParallel
        optimizer = MuonAdamW(
            parameter_groups(
                run.model,
                plan.learning_rate,
                plan.optim == "muon",
                with_sines=bool(run.info.base) and not plan.use_peft,
            ),
            run.forcing.precision,
            betas=(plan.adam_beta1, plan.adam_beta2),
            eps=plan.adam_epsilon,
            weight_decay=plan.weight_decay,
        )
        budget, shape = self.callback.budget, plan.lr_scheduler_type
        schedule = LambdaLR(optimizer, lambda step: rate_factor(shape, plan.warmup_steps, step, budget.done))
        random_state = torch.get_rng_state()  # the Trainer would give every process the same seed
        super().__init__(
            run.model,
            args,
            processing_class=run.tokenizer,
            callbacks=[self.callback, *callbacks],
            optimizers=(optimizer, schedule),
        )
        torch.set_rng_state(random_state)
        self.remove_callback(PrinterCallback)
        # For early stopping, which asks that these be set. When to validate stays with our own callback.
        args.eval_strategy, args.eval_steps = IntervalStrategy.STEPS, args.max_steps
        args.metric_for_best_model, args.greater_is_better = "eval_chrf", True
        rows = len(run.model.get_output_embeddings().weight)
        self._sampled = SampledSoftmax(torch.from_numpy(run.batches.examples.targets.token_counts(rows)))
        self._halves = Halves(run.model) if run.is_split_in_halves else None
        # Only under a time limit, since the choice changes the weights a little.
        is_racing = self._halves and plan.max_minutes and (plan.batch_tokens or 0) < _TOKENS_THAT_SUIT_HALVES
        self._race = Race() if is_racing else None

    def get_train_dataloader(self) -> Batches:
        return self.run.batches

    def get_resumed_dataloader(self, dataloader: Batches, num_batches: int) -> Batches:
        return replace(dataloader, skip=num_batches)

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: torch.device) -> tuple[list, int]:
        """One update's batches, and its target tokens over all batches and processes."""
        batches = [next(epoch_iterator) for _ in range(num_batches)]
        own = torch.stack([(batch["labels"] != IGNORED_LABEL).sum() for batch in batches]).sum()
        tokens = int(self.accelerator.reduce(own.to(device), "sum"))
        self.callback.record.tokens += tokens
        return batches, tokens

    def training_step(self, model: Any, inputs: dict, num_items_in_batch: Any = 1) -> Tensor:
        began, race = time.perf_counter(), self._race
        with fast_products():
            if not self._halves or self.run.forcing.replays_layers or (race and not race.takes_halves):
                loss = super().training_step(model, inputs, num_items_in_batch)
            else:
                model.train()
                loss = self._halves.backward(partial(self._loss, model, num_items_in_batch), inputs)
        if race:
            race.note(time.perf_counter() - began)
        return loss

    def compute_loss(
        self, model: Any, inputs: dict, return_outputs: bool = False, num_items_in_batch: Any = 1
    ) -> Tensor:
        return self._loss(model, num_items_in_batch, inputs)

    def _loss(self, model: Any, tokens: int, inputs: dict, random: torch.Generator | None = None) -> Tensor:
        plan, done = self.run.plan, self.callback.budget.done
        own_share = plan.scheduled_sampling * done  # early guesses are only noise
        sampled = self._sampled if done < plan.sampled_softmax else None
        forcing = replace(self.run.forcing, random=random)
        summed = forcing.loss(model, inputs, plan.label_smoothing_factor, own_share, sampled)
        return summed * (self.args.world_size / tokens)  # the processes' gradients get averaged

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        result = self.callback.validate(self.state.global_step)
        metrics = {"eval_loss": result.loss, "eval_chrf": result.chrf}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        self.state.epoch = self.callback.epochs  # to the Trainer, the endless stream is a single epoch
        if "train_runtime" not in logs:  # its closing summary would count samples that it never saw
            super().log(logs, start_time)

    def floating_point_ops(self, inputs: dict) -> int:
        return 0  # the stock estimate recounts the parameters at every step

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        if self.args.should_save:
            if output_dir and _internal_call:
                self.run.folder.begin(Path(output_dir))
            save_model(self.model, self.processing_class, Path(output_dir or self.args.output_dir))
