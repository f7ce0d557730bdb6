from . import dataset_places as dataset_places
from .loading import StoredDataset as StoredDataset
from .record import ALL_LANGUAGES as ALL_LANGUAGES
from .record import DatasetRecord as DatasetRecord
from .releases import RELEASES as RELEASES
from .stats_tables import detail_tables as detail_tables
from .stats_tables import summary_table as summary_table
from .writing import write_dataset as write_dataset
