from .configuration import BagRelationConfig as BagRelationConfig
from .errors import ModelInputError as ModelInputError
from .head import BagHead as BagHead
from .heads import register_head as register_head
from .modeling import BagRelationModel as BagRelationModel
from .pipeline import RelationExtractionPipeline as RelationExtractionPipeline
from .processor import RelationCollator as RelationCollator
