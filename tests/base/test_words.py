"""Names as CANN spells them."""

import pytest

from opgen.base.words import snake_case


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ("Add", "add"),
        ("GridSampler2D", "grid_sampler2_d"),
        ("Conv2DCustom", "conv2_d_custom"),
        ("Conv3DV2", "conv3_dv2"),
        ("NMSWithMask", "nms_with_mask"),
        ("SortedNMS", "sorted_nms"),
        ("ReluV2", "relu_v2"),
        ("Log1p", "log1p"),
        ("Add_Custom", "add_custom"),
        ("scaled_add", "scaled_add"),
    ],
)
def test_snake_case_is_that_of_op_build(op, name):
    assert snake_case(op) == name
