"""Other people's data: what it is, and getting it into CONCRETEXT_HOME."""

from concretext.resources.adding import add
from concretext.resources.catalogue import Resource, catalogue, resource
from concretext.resources.fetching import fetch, fingerprint

__all__ = ["Resource", "add", "catalogue", "fetch", "fingerprint", "resource"]
