"""What a page, an address or a column means. Pure, and shared by the formats, `add` and the tracker."""
