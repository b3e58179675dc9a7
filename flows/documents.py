"""The documents flow: the wiki flow's stages, on a user's own reports and workbooks."""

from __future__ import annotations

from prefect import flow

from vqaforge.flows.common import Outcome, run_name, run_stages
from vqaforge.flows.wiki import stages
from vqaforge.tasks.documents.request import DocumentsRequest


@flow(name="documents", flow_run_name=run_name, validate_parameters=False)
def documents(request: DocumentsRequest) -> Outcome:
    """Build a release of proved questions from HTML reports, CSV files and Excel workbooks."""
    return run_stages(stages, request, "documents")
