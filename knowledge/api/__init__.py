"""The routes under /api/knowledge/."""

from django.urls import path
from rest_framework.routers import SimpleRouter

from knowledge.api.documents import DocumentRoutes
from knowledge.api.entries import EntryRoutes
from knowledge.api.search import SearchRoutes

router = SimpleRouter()
router.register("knowledge/entries", EntryRoutes, "entry")
router.register("knowledge/documents", DocumentRoutes, "document")

urlpatterns = [*router.urls, path("knowledge/search/", SearchRoutes.as_view({"get": "find"}), name="knowledge-search")]
