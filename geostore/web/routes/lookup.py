"""Names in, places of the gazetteer out."""

from fastapi import APIRouter

router = APIRouter()
