import dataclasses

from huggingface_hub import DatasetCard

from disrex.dataset_script import StoredDataset
from disrex.hub_cards.cards import dataset_card


def test_the_card_states_the_sizes_and_keeps_names_as_text(dataset):
    record = dataclasses.replace(StoredDataset(dataset).record, relations=["NA", "<img src=x>|[a](b)\n# c"])
    card = DatasetCard(dataset_card(dataclasses.asdict(record)))
    assert card.data.language == ["de", "en", "es", "fr"]
    assert r"NA, \<img src=x\>\|\[a\](b) # c" in card.text
    assert f"| all | train | {record.counts['all']['train']['bags']} |" in card.text
