"""The indicators, their features, and the network that keywords, content and grammar share."""
