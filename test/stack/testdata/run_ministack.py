"""Runs ministack, with the resource types that it lacks accepted as ones that do nothing."""

from ministack.app import main
from ministack.services.cloudformation import provisioners


def accept(logical_id: str, properties: dict, stack_name: str) -> tuple[str, dict[str, str]]:
    return logical_id, {"Arn": f"arn:aws:logs:us-east-1:000000000000:{logical_id}"}


for name in ("Logs::DeliverySource", "Logs::DeliveryDestination", "Logs::Delivery", "Budgets::Budget"):
    provisioners._RESOURCE_HANDLERS.setdefault(f"AWS::{name}", {"create": accept})

main()
