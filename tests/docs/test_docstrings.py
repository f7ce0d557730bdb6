"""The examples in the docstrings of training and of the model give the results that they show."""

import doctest
import sys

import pytest

from disrex.extraction.spacy_component import make_component
from disrex.modeling import BagRelationModel, RelationCollator, RelationExtractionPipeline
from disrex.training import reproduce, train

PUBLIC = [
    train,
    reproduce,
    BagRelationModel,
    BagRelationModel.from_encoder,
    BagRelationModel.from_pretrained,
    BagRelationModel.predict,
    RelationCollator,
    RelationExtractionPipeline,
    make_component,
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
@pytest.mark.parametrize("reader", ["models"], indirect=True)  # for the inputs that the manual takes for granted
def test_the_example_gives_its_result(public, reader):
    names = dict(vars(sys.modules[public.__module__]))
    example = doctest.DocTestParser().get_doctest(public.__doc__, names, public.__name__, None, None)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted and not results.failed
