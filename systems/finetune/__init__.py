"""Any pretrained encoder, fine-tuned on your rated items."""
