"""Other people's models, encoders and translators alike: finding, fetching and reading them."""
