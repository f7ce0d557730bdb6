from .iris import entity_iri as entity_iri
from .iris import relation_iri as relation_iri
from .knowledge_base import open_knowledge_base as open_knowledge_base
from .knowledge_base import read_statements as read_statements
from .relation_names import local_name as local_name
from .relation_names import spelling_key as spelling_key
from .settings import KbSettings as KbSettings
