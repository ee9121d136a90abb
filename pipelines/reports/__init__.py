"""What a run tells its user: the summary, the verdict, the model card and the review page."""
