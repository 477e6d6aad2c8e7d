import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { FieldType } from "../../../../shared/app/field.ts";
import { newUid } from "../../../../shared/app/ids.ts";
import { addField } from "../../../../shared/change/gestures/fields.ts";
import { StageIcon } from "../../../kinds/stage-icon.tsx";
import { Button } from "../../../ui/button.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { useEditorStore } from "../../editor-store.ts";
import { Block, Hint } from "../layout/block.tsx";
import { PanelFrame, PanelTitle } from "../layout/panel-frame.tsx";
import { useEdit } from "../use-edit.ts";
import { FieldList } from "./field-list.tsx";
import { FIELD_LOOKS, FIELD_TYPES } from "./field-looks.ts";
import { FormPreview } from "./form-preview.tsx";

export function FormPanel(): ReactNode {
  const fields = useDraft(({ content }) => content.input_schema);
  const store = useEditorStore();
  const edit = useEdit();

  function add(type: FieldType): void {
    const uid = newUid();
    edit(addField(uid, type, FIELD_LOOKS[type].label));
    store.setState({ focus: { field: uid, key: "label" } });
  }

  const header = (
    <div className="flex items-center justify-between">
      <PanelTitle icon={<StageIcon kind="form" />}>Form</PanelTitle>
      <Menu
        trigger={<Button icon={Plus}>Add a field</Button>}
        items={FIELD_TYPES.map((type) => ({ ...FIELD_LOOKS[type], onSelect: () => add(type) }))}
      />
    </div>
  );
  return (
    <PanelFrame header={header} footer={fields.length > 0 && <FormPreview fields={fields} />}>
      {fields.length > 0 ? (
        <FieldList fields={fields} />
      ) : (
        <Block>
          <Hint>
            The form is what people fill in to run this App. Add a field for whatever changes from run to run, such as a
            company's name or a spreadsheet.
          </Hint>
        </Block>
      )}
    </PanelFrame>
  );
}
