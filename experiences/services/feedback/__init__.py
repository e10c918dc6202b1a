"""What happened after an experience was served."""
