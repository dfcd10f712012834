// What every part of a model may carry beside its meaning, so that a writer can give it back.

/** An XML element kept as it was read. */
export interface XmlElement {
  /** The local name. */
  name: string;
  namespace: string;
  prefix: string;
  attributes: XmlAttribute[];
  /** White space that only indents child elements is left out. */
  children: (XmlElement | string)[];
  /** The namespaces declared on this element, by prefix; "" is the default namespace. */
  prefixes?: Record<string, string>;
  /** The comments that stand before this element. */
  comments?: string[];
}

export interface XmlAttribute {
  name: string;
  /** Empty for an attribute with no prefix. */
  namespace: string;
  prefix: string;
  value: string;
}

export interface Element {
  id?: string;
  label?: string;
  description?: string;
  /** The children of `extensionElements`, less those that the model has fields for. */
  extensions?: XmlElement[];
  /** Attributes that the model has no field for, such as `camunda:inputVariable`. */
  attributes?: XmlAttribute[];
  /** Child elements that the model has no field for, such as text annotations and decision owners. */
  otherElements?: XmlElement[];
  /** The XML comments that stand before this part, or inside it before no part of their own. */
  comments?: string[];
}

/** A named and perhaps typed value: a variable, a parameter or a column. */
export interface InformationItem extends Element {
  name: string;
  typeRef?: string;
  /** Nothing is reported when an optional input or argument is missing. */
  optional?: boolean;
}
