"""`Seq2SeqTrainer` with omgim's batches, loss and validation."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from transformers import PrinterCallback, Seq2SeqTrainer, TrainerControl

from omgim.config import TrainConfig
from omgim.models.saving import save_model
from omgim.training.batching import Batches
from omgim.training.forward import TeacherForcing
from omgim.training.loss import IGNORED_LABEL
from omgim.training.optimizer import MuonAdamW, parameter_groups
from omgim.training.schedule import rate_factor
from omgim.training.steering import Steering


class Trainer(Seq2SeqTrainer):
    loss_is_scaled_for_ga = True
    control: TrainerControl

    def __init__(
        self, config: TrainConfig, forcing: TeacherForcing, batches: Batches, steering: Steering, **options: Any
    ) -> None:
        options["args"]._n_gpu = min(options["args"].n_gpu, 1)  # several GPUs take a process each, not DataParallel
        optimizer = MuonAdamW(
            parameter_groups(forcing.model, config.learning_rate or 0.0, muon=config.optim == "muon"),
            forcing.precision,
            betas=(config.adam_beta1, config.adam_beta2),
            eps=config.adam_epsilon,
            weight_decay=config.weight_decay,
        )
        schedule = LambdaLR(
            optimizer,
            lambda step: rate_factor(config.lr_scheduler_type, config.warmup_steps or 0, step, steering.pace.done),
        )
        random_state = torch.get_rng_state()  # the Trainer would give every process the same seed
        super().__init__(model=forcing.model, callbacks=[steering], optimizers=(optimizer, schedule), **options)
        torch.set_rng_state(random_state)
        self.remove_callback(PrinterCallback)
        self.config, self.forcing, self.batches, self.steering = config, forcing, batches, steering

    def get_train_dataloader(self) -> Batches:
        return self.batches

    def get_resumed_dataloader(self, dataloader: Batches, num_batches: int) -> Batches:
        return replace(dataloader, skip=num_batches)

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: torch.device) -> tuple[list, int]:
        """One update's batches, and its target tokens over all batches and processes."""
        batches = [next(epoch_iterator) for _ in range(num_batches)]
        own = torch.stack([(batch["labels"] != IGNORED_LABEL).sum() for batch in batches]).sum()
        tokens = int(self.accelerator.reduce(own.to(device), "sum"))
        self.steering.record.tokens += tokens
        return batches, tokens

    def compute_loss(
        self, model: Any, inputs: dict, return_outputs: bool = False, num_items_in_batch: Any = 1
    ) -> Tensor:
        own_share = self.config.scheduled_sampling * self.steering.pace.done  # early guesses are only noise
        summed = self.forcing.loss(model, inputs, self.config.label_smoothing_factor, own_share)
        return summed * (self.args.world_size / num_items_in_batch)  # the processes' gradients get averaged

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        result = self.steering.validate(self.state.global_step)
        metrics = {"eval_loss": result.loss, "eval_chrf": result.chrf}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        self.state.epoch = self.steering.epochs  # to the Trainer, the endless stream is a single epoch
        if "train_runtime" not in logs:  # its closing summary would count samples that it never saw
            super().log(logs, start_time)

    def floating_point_ops(self, inputs: dict) -> int:
        return 0  # the stock estimate recounts the parameters at every step

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        if self.args.should_save:
            save_model(self.model, self.processing_class, Path(output_dir or self.args.output_dir))
