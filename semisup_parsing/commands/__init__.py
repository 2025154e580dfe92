"""The subcommands that the plugin adds, and the `semisup-parsing` script."""
