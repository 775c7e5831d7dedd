"""MPC-BERT's pre-training, and its addressee, speaker and response tasks."""
