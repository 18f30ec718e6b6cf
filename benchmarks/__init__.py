"""Times Fhelium beside its peers. `make bench` runs it all; `make bench ONLY="M mlp"` a part."""
