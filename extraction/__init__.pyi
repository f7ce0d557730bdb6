from .extracting import extract as extract
from .extracting import extract_to_file as extract_to_file
from .extractor import Extractor as Extractor
from .serving.server import serve as serve
from .serving.settings import ServerSettings as ServerSettings
from .settings import ExtractSettings as ExtractSettings
