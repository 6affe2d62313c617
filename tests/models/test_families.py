"""What every family's record must hold true. A new family gets these tests by being listed."""

from dataclasses import replace

import pytest
from torch import nn

from omgim.export.specs import model_spec
from omgim.models import families
from omgim.models.adapting import add_lora, set_dropout
from omgim.models.families import ARCHITECTURES, family_of
from omgim.models.families.tuning import Tuning
from omgim.settings.config import TrainConfig
from omgim.training.loop.direct import has_direct_pass
from omgim.training.planning import Machine, Workload, make_plan


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_record_describes_its_model(new_model, tokenizer, name):
    model = new_model(name)
    assert family_of(model).name == name
    model_spec(model, tokenizer).validate()
    set_dropout(model, 0.25)
    assert model.config.to_dict()[family_of(model).dropout_key] == 0.25
    matrices = sum(isinstance(module, nn.Linear) for module in model.modules()) - 1  # all but the output layer
    adapted = add_lora(model, 2, 4, 0.0, [], range(0))
    assert sum(name.endswith("lora_A") for name, _ in adapted.named_modules()) == matrices


def test_the_record_alone_decides_which_layers_are_adapted(new_model, monkeypatch):
    narrowed = replace(families.BY_NAME["marian"], lora_targets=("fc1",))
    monkeypatch.setitem(families.BY_MODEL_TYPE, "marian", narrowed)
    assert add_lora(new_model("marian"), 2, 4, 0.0, [], range(0)).peft_config["default"].target_modules == {"fc1"}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_record_alone_decides_a_new_model_s_plan(name, monkeypatch):
    tuning = Tuning(sizes=((32, 5, 3),), ffn_ratio=7, peak_rate=1e-3, weight_decay=0.7, samples_softmax=True)
    monkeypatch.setitem(families.BY_NAME, name, replace(families.BY_NAME[name], tuning=tuning))
    config = TrainConfig(source_lang="en", target_lang="ko", source_prefix="", architecture=name, num_train_epochs=9)
    plan = make_plan(config, Workload(1000, 20_000, 100, 8000), Machine(True, 2, 1, False))
    assert (plan.d_model, plan.encoder_layers, plan.decoder_layers, plan.ffn_dim) == (32, 5, 3, 224)
    assert (plan.learning_rate, plan.weight_decay, plan.sampled_softmax) == (2e-3, 0.7, 0.9)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_only_an_unwrapped_model_takes_the_direct_pass(new_model, name):
    model = new_model(name)
    assert has_direct_pass(model) == (name == "pegasus")
    assert not has_direct_pass(add_lora(model, 2, 4, 0.0, [], range(0)))
