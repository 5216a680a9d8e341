"""The screens of the app. Each is imported only when it opens."""
