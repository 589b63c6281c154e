"""The store's gazetteer: the packs that were added to the built-in places, and looking names up."""

from geostore.client.session import Session


class Gazetteer:
    def __init__(self, session: Session) -> None:
        self._session = session
