"""Local searches: model-guided steps inside a trust region."""
