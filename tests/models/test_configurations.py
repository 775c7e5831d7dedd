import json

import pytest

from modeling_polar import MpcBertConfig, PolarConfig, ReplyLinkerConfig


@pytest.mark.parametrize(
    ("config", "setting", "cause"),
    [
        (PolarConfig, {"contxt_size": 8}, "no setting contxt_size; did you mean context_size"),
        (PolarConfig, {"latent_graph": "false"}, "latent_graph is 'false'; it takes bool"),
        (PolarConfig, {"roles": "ARG0"}, "roles is 'ARG0'"),
        (MpcBertConfig, {"max_turns": "7"}, "max_turns is '7'; it takes int"),
        (ReplyLinkerConfig, {"window": 2.5}, "window is 2.5"),
    ],
)
def test_a_misspelt_or_mistyped_field_is_an_error(config, setting, cause):
    with pytest.raises(ValueError, match=cause):
        config(**setting)


def test_a_stored_config_with_a_field_of_its_owners_opens_with_a_warning(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(PolarConfig(dropout=0).to_dict() | {"note": "mine"}))
    with pytest.warns(UserWarning, match="no setting note"):
        config = PolarConfig.from_pretrained(tmp_path)
    assert (config.note, config.dropout) == ("mine", 0)
