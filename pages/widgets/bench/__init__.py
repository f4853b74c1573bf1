"""The widgets of batches, reports and annotation."""
