"""What Gofer can do, in four layers: base, core, features and extensions."""
