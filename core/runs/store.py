"""The store's earlier address, for the modules that still hold SQL of their own."""

from core.store.database import Store as Store
from core.store.database import open_store as open_store
