"""The migrations' earlier address."""

from core.store.migrations import MIGRATIONS as MIGRATIONS
