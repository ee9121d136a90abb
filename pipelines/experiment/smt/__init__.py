"""The phrase-based row. Thot extracts its phrases and decodes."""
