from .building import build as build
from .importing import import_dataset as import_dataset
from .loading import StoredDataset as StoredDataset
from .record import DatasetRecord as DatasetRecord
from .settings import BuildSettings as BuildSettings
from .settings import ImportSettings as ImportSettings
