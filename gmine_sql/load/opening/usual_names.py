"""The headers by which a column of basket keys or of items is known without being named."""

BASKET_NAMES = (
    *("basket", "transaction", "trans", "txn", "tid"),
    *("order", "invoice", "receipt", "ticket", "session", "visit"),
)
ITEM_NAMES = ("item", "items", "product", "sku", "article", "page")
