"""Tables of every family of texture features, for every region of an image."""
