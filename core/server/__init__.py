"""What a shared server allows, and whom it admits."""
