import pytest

from omgim.settings.config import SETTINGS
from omgim.settings.recipes import load_config


@pytest.mark.parametrize("recipe", ["leak", "scheduled_sampling"])
def test_a_recipe_stands_alone_and_holds_only_what_differs(recipe):
    config = load_config(recipe)
    assert config.output_dir == f"runs/{recipe.replace('_', '-')}"
    assert [
        key for key in config.model_fields_set & SETTINGS.keys() if getattr(config, key) == SETTINGS[key].default
    ] == []
